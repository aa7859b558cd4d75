package dev.rowpost.spring;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;

/** Finds the beans' {@link RowpostListener} methods. */
final class Listeners {
    private static final Logger LOG = LoggerFactory.getLogger(Listeners.class);

    private Listeners() {}

    /** Call it once the singletons exist. It creates a lazy bean only if that has a listener. */
    static List<ListenerMethod> find(ConfigurableListableBeanFactory beans) {
        SingletonSupplier<Payloads> payloads = SingletonSupplier.of(() -> Payloads.of(beans));
        List<ListenerMethod> found = new ArrayList<>();
        for (String name : beans.getBeanNamesForType(Object.class)) {
            if (!ScopedProxyUtils.isScopedTarget(name)) {
                Class<?> type = AutoProxyUtils.determineTargetClass(beans, name);
                for (Method method : methodsOf(type)) {
                    found.add(ListenerMethod.of(beans, beans.getBean(name), method, payloads::obtain));
                }
            }
        }
        return found;
    }

    /** Whether a bean's declared type has a listener. It creates no bean. */
    static boolean anyDeclared(ConfigurableListableBeanFactory beans) {
        return Stream.of(beans.getBeanNamesForType(Object.class, true, false))
                .anyMatch(name -> !methodsOf(beans.getType(name, false)).isEmpty());
    }

    private static List<Method> methodsOf(@Nullable Class<?> type) {
        if (type == null || type.getName().startsWith("java.")) {
            return List.of();
        }
        try {
            ReflectionUtils.MethodFilter isListener =
                    method -> AnnotatedElementUtils.hasAnnotation(method, RowpostListener.class);
            return MethodIntrospector.selectMethods(type, isListener).stream()
                    .sorted(Comparator.comparing(Method::toString))
                    .toList();
        } catch (IllegalStateException | LinkageError e) {
            // Some libraries' beans have methods for classes that are absent.
            LOG.debug("Can't look for listeners in {}", type, e);
            return List.of();
        }
    }
}
