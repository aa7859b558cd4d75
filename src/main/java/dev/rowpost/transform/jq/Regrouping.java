package dev.rowpost.transform.jq;

import static dev.rowpost.transform.jq.Precedence.PRODUCTS;
import static dev.rowpost.transform.jq.Precedence.operator;
import static dev.rowpost.transform.jq.Tree.child;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.thisptr.jackson.jq.Expression;
import net.thisptr.jackson.jq.internal.tree.NegativeExpression;
import net.thisptr.jackson.jq.internal.tree.binaryop.BinaryOperatorExpression;
import net.thisptr.jackson.jq.internal.tree.binaryop.BinaryOperatorExpression.Operator;

/** Groups as jq does: {@code a or (b and c)}, and {@code -(a * b)}. The library groups both from the left. */
final class Regrouping {
    /** The operations that have no parentheses around them. */
    private final Set<Object> bare = Collections.newSetFromMap(new IdentityHashMap<>());

    private Regrouping() {}

    /** Takes a text's trees without and with {@link Precedence#markParentheses}. Gives new nodes for some of the first. */
    static Map<Object, Object> replacements(Object parsed, Object marked) {
        Regrouping regrouping = new Regrouping();
        List<Object> nodes = operations(parsed, new ArrayList<>());
        List<Object> markedNodes = operations(marked, new ArrayList<>());
        // In the marked tree, an operand in parentheses is a pipe.
        Set<Object> markedOperands = Collections.newSetFromMap(new IdentityHashMap<>());
        markedNodes.forEach(node -> markedOperands.addAll(Tree.children(node)));
        IdentityHashMap<Object, Object> replacements = new IdentityHashMap<>();
        for (int i = 0; i < nodes.size(); i++) {
            Object node = nodes.get(i);
            if (markedOperands.contains(markedNodes.get(i))) {
                regrouping.bare.add(node);
            }
            if (node instanceof BinaryOperatorExpression) {
                Object left = child(node, "lhs");
                if (regrouping.bare.contains(left)) {
                    replacements.put(node, regrouping.join(replacements.getOrDefault(left, left), node));
                }
            }
        }
        return replacements;
    }

    /** Operands come before their operation. */
    private static List<Object> operations(Object node, List<Object> found) {
        Tree.children(node).forEach(child -> operations(child, found));
        if (node instanceof BinaryOperatorExpression || node instanceof NegativeExpression) {
            found.add(node);
        }
        return found;
    }

    /** Continues the left side with the operator and the right operand of the next operation. */
    private Expression join(Object left, Object next) {
        boolean product = PRODUCTS.contains(operator(next));
        Expression joined;
        if (product && isBareNegative(left)) {
            joined = new NegativeExpression(join(child(left, "value"), next));
        } else if (bare.contains(left)
                && (product
                        ? PRODUCTS.contains(operator(left)) && isBareNegative(child(left, "rhs"))
                        : operator(next).equals("and") && operator(left).equals("or"))) {
            joined = build(child(left, "lhs"), operator(left), join(child(left, "rhs"), next));
        } else {
            joined = build(left, operator(next), child(next, "rhs"));
        }
        bare.add(joined);
        return joined;
    }

    private boolean isBareNegative(Object node) {
        return node instanceof NegativeExpression && bare.contains(node);
    }

    private static Expression build(Object left, String operator, Object right) {
        return Operator.fromImage(operator).buildTree((Expression) left, (Expression) right, Builtins.VERSION);
    }
}
