package dev.rowpost.transform.jq;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import net.thisptr.jackson.jq.Expression;
import net.thisptr.jackson.jq.Scope;
import net.thisptr.jackson.jq.internal.misc.Pair;
import org.jspecify.annotations.Nullable;

/** The nodes of a parsed expression. The library has no getters and no visitor for them, so this uses reflection. */
final class Tree {
    private static final String LIBRARY = Expression.class.getPackageName();
    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            for (Class<?> one = type; one.getName().startsWith(LIBRARY); one = one.getSuperclass()) {
                Arrays.stream(one.getDeclaredFields())
                        .filter(field -> !Modifier.isStatic(field.getModifiers()))
                        .forEach(fields::add);
            }
            fields.forEach(field -> field.setAccessible(true));
            return fields;
        }
    };

    private Tree() {}

    static boolean isNode(Object value) {
        return value.getClass().getName().startsWith(LIBRARY) && !(value instanceof Scope);
    }

    static List<Field> fields(Object node) {
        return FIELDS.get(node.getClass());
    }

    static List<Object> children(Object node) {
        List<Object> children = new ArrayList<>();
        fields(node).forEach(field -> collect(read(node, field.getName()), children));
        return children;
    }

    static Object child(Object node, String name) {
        return Objects.requireNonNull(read(node, name));
    }

    static List<?> list(Object node, String name) {
        return (List<?>) child(node, name);
    }

    static @Nullable Object read(Object node, String name) {
        try {
            for (Field field : fields(node)) {
                if (field.getName().equals(name)) {
                    return field.get(node);
                }
            }
            throw new NoSuchFieldException(name);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this version of jackson-jq isn't the one that Rowpost was built with", e);
        }
    }

    private static void collect(@Nullable Object value, List<Object> nodes) {
        if (value instanceof List<?> list) {
            list.forEach(element -> collect(element, nodes));
        } else if (value instanceof Pair<?, ?> pair) {
            collect(Arrays.asList(pair._1, pair._2), nodes);
        } else if (value != null && isNode(value)) {
            nodes.add(value);
        }
    }
}
