package dev.rowpost.transform.jq;

import static dev.rowpost.transform.jq.Tree.child;
import static dev.rowpost.transform.jq.Tree.read;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.util.ArrayList;
import java.util.List;
import net.thisptr.jackson.jq.Expression;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.misc.JsonNodeUtils;
import net.thisptr.jackson.jq.internal.misc.PathUtils;
import net.thisptr.jackson.jq.internal.tree.FormattingFilter;
import net.thisptr.jackson.jq.internal.tree.NegativeExpression;
import net.thisptr.jackson.jq.internal.tree.ObjectConstruction;
import net.thisptr.jackson.jq.internal.tree.StringInterpolation;
import net.thisptr.jackson.jq.internal.tree.VariableKeyFieldConstruction;
import net.thisptr.jackson.jq.internal.tree.binaryop.AlternativeOperatorExpression;
import net.thisptr.jackson.jq.internal.tree.binaryop.assignment.UpdateAssignment;
import net.thisptr.jackson.jq.internal.tree.fieldaccess.BracketFieldAccess;
import net.thisptr.jackson.jq.internal.tree.literal.ValueLiteral;
import net.thisptr.jackson.jq.path.Path;
import org.jspecify.annotations.Nullable;

/** Replaces the few parts of the library's tree whose results aren't jq's. */
final class Corrections {
    private Corrections() {}

    static @Nullable Object ofField(Object node, String field, @Nullable Object value) {
        if (node instanceof BracketFieldAccess && field.equals("startExpr") && value instanceof Expression index) {
            return ArrayIndex.inBrackets(index);
        } else if (node instanceof StringInterpolation && field.equals("formatter") && value == null) {
            // The library would print the value as Jackson does.
            return new FormattingFilter("text", Builtins.VERSION);
        }
        return value;
    }

    /** For the argument of {@code delpaths}. The library fails to delete a slice of null. */
    static Expression withoutSlicesOfNull(Expression paths) {
        return (scope, in, path, output, requirePath) -> paths.apply(scope, in, all -> {
            ArrayNode kept = JsonNodeFactory.instance.arrayNode();
            for (JsonNode steps : all) {
                if (steps.path(steps.size() - 1).isObject()) {
                    PathUtils.toPath(steps)
                            .get(
                                    in,
                                    null,
                                    (slice, none) -> {
                                        if (!slice.isNull()) {
                                            kept.add(steps);
                                        }
                                    },
                                    false);
                } else {
                    kept.add(steps);
                }
            }
            output.emit(all.isArray() ? kept : all, null);
        });
    }

    static Expression of(Expression node) {
        if (node instanceof UpdateAssignment) {
            return update((Expression) child(node, "lhs"), (Expression) child(node, "rhs"));
        } else if (node instanceof AlternativeOperatorExpression) {
            return alternative((Expression) child(node, "lhs"), (Expression) child(node, "rhs"));
        } else if (node instanceof NegativeExpression) {
            Expression operand = (Expression) child(node, "value");
            return (scope, in, path, output, requirePath) ->
                    operand.apply(scope, in, value -> output.emit(Operators.negate(value), null));
        } else if (node instanceof ObjectConstruction
                && Tree.children(node).stream().anyMatch(Corrections::isShorthand)) {
            // For {id}, the library would give null where .id is an error.
            return (scope, in, path, output, requirePath) -> {
                if (!in.isObject() && !in.isNull()) {
                    throw new JsonQueryException("Cannot index %s with a string", in.getNodeType());
                }
                node.apply(scope, in, path, output, requirePath);
            };
        }
        return node;
    }

    private static boolean isShorthand(Object member) {
        return !(member instanceof VariableKeyFieldConstruction) && read(member, "value") == null;
    }

    /** In {@code (a)? // b | c}, the library would go on with b after an error in c. */
    private static Expression alternative(Expression left, Expression right) {
        return (scope, in, path, output, requirePath) -> {
            boolean[] found = {false};
            left.apply(
                    scope,
                    in,
                    path,
                    (value, itsPath) -> {
                        if (JsonNodeUtils.asBoolean(value)) {
                            found[0] = true;
                            output.emit(value, itsPath);
                        }
                    },
                    requirePath);
            if (!found[0]) {
                right.apply(scope, in, path, output, requirePath);
            }
        };
    }

    /** Where the right side of {@code |=} gives no value, jq deletes the path and the library fails. */
    private static Expression update(Expression left, Expression right) {
        Expression paths = call("path", left);
        return (scope, in, itsPath, output, requirePath) -> {
            JsonNode[] result = {in};
            ArrayNode toDelete = JsonNodeFactory.instance.arrayNode();
            // All paths come first, so that a try on the left side can't hide an error of the right side.
            List<JsonNode> all = new ArrayList<>();
            paths.apply(scope, in, steps -> all.add(steps));
            for (JsonNode steps : all) {
                Path path = PathUtils.toPath(steps);
                List<JsonNode> first = new ArrayList<>(1);
                path.get(
                        result[0],
                        null,
                        (old, unused) -> Loops.limit(1, scope, right, old, null, (value, none) -> first.add(value)),
                        false);
                if (first.isEmpty()) {
                    toDelete.add(steps);
                } else {
                    result[0] = path.mutate(result[0], old -> first.get(0));
                }
            }
            if (toDelete.isEmpty()) {
                output.emit(result[0], null);
            } else {
                call("delpaths", new ValueLiteral(toDelete) {}).apply(scope, result[0], null, output, false);
            }
        };
    }

    /** Calls the builtin, also where the expression has a function of that name. */
    private static Expression call(String builtin, Expression argument) {
        return (scope, in, path, output, requirePath) -> Builtins.SCOPE
                .getFunction(builtin, 1)
                .apply(scope, List.of(argument), in, path, output, Builtins.VERSION);
    }
}
