package dev.rowpost.transform.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import java.lang.reflect.Field;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import net.thisptr.jackson.jq.Expression;
import net.thisptr.jackson.jq.PathOutput;
import net.thisptr.jackson.jq.Scope;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.misc.JsonNodeUtils;
import net.thisptr.jackson.jq.internal.misc.Pair;
import net.thisptr.jackson.jq.internal.operators.BinaryOperator;
import net.thisptr.jackson.jq.internal.tree.literal.StringLiteral;
import net.thisptr.jackson.jq.path.ArrayIndexPath;
import net.thisptr.jackson.jq.path.Path;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a parsed expression so that each node charges its results to the {@link Budget}, and gives each number that it
 * computes jq's text. The library has no hook for either.
 */
final class TreeGuard {
    private final IdentityHashMap<Object, Object> done = new IdentityHashMap<>();
    private final Map<Object, Object> replacements;

    private record Guarded(Expression inner) implements Expression {
        @Override
        public void apply(Scope scope, JsonNode in, @Nullable Path path, PathOutput output, boolean requirePath)
                throws JsonQueryException {
            Budget budget = Budget.current();
            inner.apply(
                    scope,
                    in,
                    path,
                    (given, itsPath) -> {
                        // After "as {$x}", the library leaves $x as Java's null if the object has no such member.
                        JsonNode value = JsonNodeUtils.nullToNullNode(given);
                        budget.charge(value);
                        if (itsPath instanceof ArrayIndexPath element) {
                            budget.requireIndex(element.index);
                        }
                        output.emit(value instanceof DoubleNode ? ExactNumber.of(value.doubleValue()) : value, itsPath);
                    },
                    requirePath);
        }

        @Override
        public String toString() {
            return inner.toString();
        }
    }

    private TreeGuard(Map<Object, Object> replacements) {
        this.replacements = replacements;
    }

    /** Changes a query or a function in place. */
    static void guard(Object root, Map<Object, Object> replacements) {
        new TreeGuard(replacements).rewrite(root);
    }

    private @Nullable Object rewrite(@Nullable Object node) {
        if (node instanceof List<?> list) {
            return list.stream().map(this::rewrite).toList();
        } else if (node instanceof Pair<?, ?> pair) {
            return Pair.of(rewrite(pair._1), rewrite(pair._2));
        } else if (node instanceof BinaryOperator operator) {
            return Operators.replace(operator);
        } else if (node == null || node instanceof StringLiteral || !Tree.isNode(node)) {
            return node;
        } else if (replacements.containsKey(node)) {
            return rewrite(replacements.get(node));
        }
        if (done.putIfAbsent(node, node) == null) {
            rewriteFields(node);
            if (node instanceof Expression expression) {
                done.put(node, new Guarded(Corrections.of(expression)));
            }
        }
        return done.get(node);
    }

    private void rewriteFields(Object node) {
        for (Field field : Tree.fields(node)) {
            try {
                field.set(node, Corrections.ofField(node, field.getName(), rewrite(field.get(node))));
            } catch (IllegalAccessException e) {
                throw new LinkageError("can't limit a jq expression", e);
            }
        }
    }
}
