package dev.rowpost.transform.jq;

import com.fasterxml.jackson.databind.JsonNode;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import net.thisptr.jackson.jq.Expression;
import net.thisptr.jackson.jq.PathOutput;
import net.thisptr.jackson.jq.Scope;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.misc.Pair;
import net.thisptr.jackson.jq.internal.operators.BinaryOperator;
import net.thisptr.jackson.jq.internal.tree.fieldaccess.BracketFieldAccess;
import net.thisptr.jackson.jq.internal.tree.literal.StringLiteral;
import net.thisptr.jackson.jq.path.ArrayIndexPath;
import net.thisptr.jackson.jq.path.Path;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a parsed expression so that each node charges its results to the {@link Budget}. The library has no hook for
 * that, and no way to visit its tree, so this goes through the nodes' fields by reflection.
 */
final class TreeGuard {
    private static final String LIBRARY = Expression.class.getPackageName();

    private final IdentityHashMap<Object, Object> done = new IdentityHashMap<>();

    private record Guarded(Expression inner) implements Expression {
        @Override
        public void apply(Scope scope, JsonNode in, @Nullable Path path, PathOutput output, boolean requirePath)
                throws JsonQueryException {
            Budget budget = Budget.current();
            inner.apply(
                    scope,
                    in,
                    path,
                    (value, itsPath) -> {
                        budget.charge(value);
                        if (itsPath instanceof ArrayIndexPath element) {
                            budget.requireIndex(element.index);
                        }
                        output.emit(value, itsPath);
                    },
                    requirePath);
        }

        @Override
        public String toString() {
            return inner.toString();
        }
    }

    private TreeGuard() {}

    /** Changes a query or a function in place, and returns the nodes that it has. */
    static Set<Object> guard(Object root) {
        TreeGuard guard = new TreeGuard();
        guard.rewrite(root);
        return guard.done.keySet();
    }

    /** A node's field, for which the library has no getter. */
    static @Nullable Object read(Object node, String name) {
        try {
            Field field = node.getClass().getDeclaredField(name);
            field.setAccessible(true);
            return field.get(node);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this version of jackson-jq isn't the one that Rowpost was built with", e);
        }
    }

    private @Nullable Object rewrite(@Nullable Object node) {
        if (node instanceof List<?> list) {
            return list.stream().map(this::rewrite).toList();
        } else if (node instanceof Pair<?, ?> pair) {
            return Pair.of(rewrite(pair._1), rewrite(pair._2));
        } else if (node instanceof BinaryOperator operator) {
            return Operators.replace(operator);
        } else if (node == null
                || node instanceof Scope
                || node instanceof StringLiteral
                || !node.getClass().getName().startsWith(LIBRARY)) {
            return node;
        }
        if (done.putIfAbsent(node, node instanceof Expression expression ? new Guarded(expression) : node) == null) {
            rewriteFields(node);
        }
        return done.get(node);
    }

    private void rewriteFields(Object node) {
        for (Class<?> type = node.getClass(); type.getName().startsWith(LIBRARY); type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers())) {
                    try {
                        field.setAccessible(true);
                        Object value = rewrite(field.get(node));
                        boolean isIndex = node instanceof BracketFieldAccess
                                && field.getName().equals("startExpr");
                        field.set(
                                node,
                                isIndex && value instanceof Expression index ? ArrayIndex.inBrackets(index) : value);
                    } catch (IllegalAccessException e) {
                        throw new LinkageError("can't limit a jq expression", e);
                    }
                }
            }
        }
    }
}
