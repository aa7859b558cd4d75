package dev.rowpost.transform.jq;

import static dev.rowpost.transform.jq.Tree.child;
import static dev.rowpost.transform.jq.Tree.list;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import net.thisptr.jackson.jq.internal.tree.AssignPipeComponent;
import net.thisptr.jackson.jq.internal.tree.NegativeExpression;
import net.thisptr.jackson.jq.internal.tree.PipedQuery;
import net.thisptr.jackson.jq.internal.tree.SemicolonOperator;
import net.thisptr.jackson.jq.internal.tree.TransformPipeComponent;
import net.thisptr.jackson.jq.internal.tree.TryCatch;
import net.thisptr.jackson.jq.internal.tree.Tuple;
import net.thisptr.jackson.jq.internal.tree.binaryop.BinaryOperatorExpression;

/** Refuses operators without parentheses that the library groups differently from jq, and {@link Regrouping} leaves. */
final class Precedence {
    private static final Pattern OPENING = Pattern.compile("((?<![.$\\w])def\\s+\\w+\\s*)?\\(");
    private static final String MARK = "__parentheses__";
    private static final Set<String> ASSIGNMENTS = Set.of("=", "|=", "+=", "-=", "*=", "/=", "%=", "//=");
    static final Set<String> PRODUCTS = Set.of("*", "/", "%");

    private Precedence() {}

    /** The library's tree doesn't show parentheses, so this text has a pipe in each. It is checked, and never run. */
    static String markParentheses(String text) {
        return OPENING.matcher(text).replaceAll(found -> found.group(1) == null ? "(." + MARK + "|" : "$0");
    }

    static void check(Object node) {
        if (node instanceof BinaryOperatorExpression) {
            checkOperands(operator(node), child(node, "lhs"), child(node, "rhs"));
        } else if (node instanceof AssignPipeComponent) {
            Object source = afterDefinitions(child(node, "expr"));
            refuseIf(
                    !operator(source).isEmpty() || source instanceof NegativeExpression,
                    "an operator before as",
                    "(a + b) as $x | c, or a + (b as $x | c)");
        } else if (isTry(node)) {
            Object body = child(node, "tryExpr");
            Object first = isBarePipe(body) ? list(body, "components").get(0) : body;
            refuseIf(
                    !operator(first instanceof TransformPipeComponent ? child(first, "expr") : first)
                            .isEmpty(),
                    "an operator after try",
                    "(try a) // b, or try (a // b)");
        }
        List<Object> children = Tree.children(node);
        boolean hasOperands = !operator(node).isEmpty() || node instanceof NegativeExpression || isTry(node);
        for (Object child : children) {
            refuseIf(
                    hasOperands && startsWithDef(child) && (operator(node).isEmpty() || children.indexOf(child) > 0),
                    "an operator before def",
                    "a + (def f: b; f), or put the def first");
            // By itself, try a | b is the same either way: jq 1.6 also catches the errors of b.
            refuseIf(
                    hasOperands && isTry(child) && isBarePipe(child(child, "tryExpr")),
                    "an operator before try, and | after it",
                    "a, (try b) | c, or a, try (b | c)");
            check(child);
        }
    }

    private static void checkOperands(String operator, Object left, Object right) {
        refuseIf(
                ASSIGNMENTS.contains(operator)
                        && (operator(left).equals("//") || operator(right).equals("//")),
                "// beside " + operator,
                ".a " + operator + " (.b // c), or (.a " + operator + " .b) // c");
        // jq reads a / -b * c as a / -(b * c), which its writer hardly means.
        refuseIf(
                PRODUCTS.contains(operator)
                        && PRODUCTS.contains(operator(left))
                        && (!operator(left).equals("*") || operator.equals("%"))
                        && child(left, "rhs") instanceof NegativeExpression,
                "a minus sign in the middle of a product",
                "a / (-b) * c");
    }

    private static void refuseIf(boolean found, String construct, String instead) {
        if (found) {
            throw new IllegalArgumentException("has " + construct + ", which needs parentheses here; write " + instead);
        }
    }

    /** Empty for a node that isn't an operator between operands. */
    static String operator(Object node) {
        if (node instanceof Tuple) {
            return ",";
        }
        return node instanceof BinaryOperatorExpression ? child(node, "image").toString() : "";
    }

    private static boolean startsWithDef(Object node) {
        return node instanceof SemicolonOperator
                || (node instanceof BinaryOperatorExpression && startsWithDef(child(node, "lhs")));
    }

    private static boolean isTry(Object node) {
        return node instanceof TryCatch && !(node instanceof TryCatch.Question);
    }

    private static boolean isBarePipe(Object node) {
        return node instanceof PipedQuery
                && !list(node, "components").get(0).toString().equals("." + MARK);
    }

    private static Object afterDefinitions(Object node) {
        List<?> parts = node instanceof SemicolonOperator ? list(node, "qs") : List.of(node);
        return parts.get(parts.size() - 1);
    }
}
