package dev.rowpost.spring;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Event;
import dev.rowpost.api.Row;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ReflectionUtils;

/** One listener: which events it takes, and how they become its arguments. */
final class ListenerMethod {
    private final Object bean;
    private final Method method;
    private final String name;
    private final String queue;
    private final String type;
    private final String table;
    private final boolean transactional;
    private final List<Function<Event, @Nullable Object>> arguments = new ArrayList<>();
    private boolean takesRows;
    private boolean takesEmitted;

    private ListenerMethod(ConfigurableListableBeanFactory beans, Object bean, Method declared) {
        RowpostListener annotation =
                Objects.requireNonNull(AnnotatedElementUtils.findMergedAnnotation(declared, RowpostListener.class));
        this.bean = bean;
        name = declared.getDeclaringClass().getSimpleName() + "." + declared.getName();
        queue = Objects.requireNonNull(beans.resolveEmbeddedValue(annotation.queue()));
        type = Objects.requireNonNull(beans.resolveEmbeddedValue(annotation.type()));
        table = Objects.requireNonNull(beans.resolveEmbeddedValue(annotation.table()));
        transactional = annotation.transactional();
        takesRows = type.isEmpty();
        takesEmitted = table.isEmpty();
        method = invocable(declared);
    }

    /** @throws ConfigurationException if the method can't be a listener */
    static ListenerMethod of(
            ConfigurableListableBeanFactory beans, Object bean, Method declared, Supplier<Payloads> payloads) {
        ListenerMethod listener = new ListenerMethod(beans, bean, declared);
        listener.checkDeclaration(declared);
        for (Type parameter : declared.getGenericParameterTypes()) {
            listener.addArgument(GenericTypeResolver.resolveType(parameter, AopUtils.getTargetClass(bean)), payloads);
        }
        return listener;
    }

    String queue() {
        return queue;
    }

    boolean transactional() {
        return transactional;
    }

    /** A table is known by its name in the event, and by the name that it was first captured under. */
    boolean takes(Event event) {
        dev.rowpost.api.Table source = event.table();
        return source == null
                ? takesEmitted && (type.isEmpty() || type.equals(event.source()))
                : takesRows
                        && (table.isEmpty()
                                || table.equals(event.source())
                                || table.equals(source.capturedAs().toString()));
    }

    /** Maps the arguments now, and returns the call. */
    Callable<@Nullable Object> prepare(Event event) {
        Object[] values =
                arguments.stream().map(argument -> argument.apply(event)).toArray();
        return () -> {
            try {
                return method.invoke(bean, values);
            } catch (InvocationTargetException e) {
                ReflectionUtils.rethrowException(e.getTargetException());
                throw e;
            }
        };
    }

    @Override
    public String toString() {
        return name;
    }

    private Method invocable(Method declared) {
        int modifiers = declared.getModifiers();
        if (Modifier.isStatic(modifiers)
                || (AopUtils.isAopProxy(bean)
                        && (Modifier.isPrivate(modifiers)
                                || (Modifier.isFinal(modifiers) && AopUtils.isCglibProxy(bean))))) {
            throw wrong("can't be called through its bean; remove private, final or static");
        }
        try {
            Method found = AopUtils.selectInvocableMethod(declared, bean.getClass());
            ReflectionUtils.makeAccessible(found);
            return found;
        } catch (IllegalStateException e) {
            throw wrong("is in none of the interfaces that its bean's proxy has; add it to one");
        }
    }

    private void checkDeclaration(Method declared) {
        if (declared.getReturnType() != void.class
                || AnnotatedElementUtils.hasAnnotation(declared, Async.class)
                || AnnotatedElementUtils.hasAnnotation(AopUtils.getTargetClass(bean), Async.class)) {
            throw wrong("must return void and not be @Async, since its event counts as delivered when it returns");
        }
        if (!type.isEmpty() && !table.isEmpty()) {
            throw wrong("has both type and table; write a method for each");
        }
        if (!table.isEmpty() && !table.contains(".")) {
            throw wrong("has a table without its schema; write table = \"public." + table + "\"");
        }
        long mapped = Stream.of(declared.getParameterTypes())
                .filter(parameter -> parameter != Event.class)
                .count();
        if (mapped > 1 || declared.getParameterCount() - mapped > 1 || declared.getParameterCount() == 0) {
            throw wrong("has the wrong parameters; take a payload or a Change<Row>, or an Event, or one of each");
        }
    }

    private void addArgument(Type parameter, Supplier<Payloads> payloads) {
        ResolvableType resolved = ResolvableType.forType(parameter);
        if (resolved.toClass() == Event.class) {
            arguments.add(event -> event);
        } else if (resolved.toClass() == Change.class) {
            if (!takesRows) {
                throw wrong(
                        "takes a Change, which only a table has; replace type by table, or take the payload's class");
            }
            takesEmitted = false;
            Function<@Nullable Row, @Nullable Object> rows = payloads.get()
                    .rowReader(
                            parameter instanceof java.lang.reflect.ParameterizedType generic
                                    ? generic.getActualTypeArguments()[0]
                                    : Object.class);
            arguments.add(event -> new Change<>(event.op(), rows.apply(event.before()), rows.apply(event.after())));
        } else {
            if (!takesEmitted) {
                throw wrong("has a table, so it must take Change<"
                        + resolved.toClass().getSimpleName() + ">");
            }
            takesRows = false;
            Function<String, @Nullable Object> reader = payloads.get().reader(parameter);
            arguments.add(event -> reader.apply(Objects.requireNonNullElse(event.payload(), "null")));
        }
    }

    private ConfigurationException wrong(String problem) {
        return new ConfigurationException("@RowpostListener " + name + " " + problem);
    }
}
