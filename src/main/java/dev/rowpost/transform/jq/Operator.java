package dev.rowpost.transform.jq;

import dev.rowpost.transform.jq.Value.Bool;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A binary operator other than the pipe and the comma.
 *
 * @param level the higher it is, the tighter the operator binds
 */
record Operator(int level, BinaryOperator<Expr> compile) {
    static final int ALTERNATIVE = 1;
    static final int ASSIGNMENT = 2;
    static final int OR = 3;
    static final int AND = 4;
    static final int COMPARISON = 5;
    static final int SUM = 6;
    static final int PRODUCT = 7;

    private static final Map<String, Operator> ALL = new HashMap<>();

    static {
        ALL.put("//", new Operator(ALTERNATIVE, Control::alternative));
        ALL.put("=", new Operator(ASSIGNMENT, Assignments::assign));
        ALL.put("|=", new Operator(ASSIGNMENT, Assignments::update));
        assignment("//=", (old, other) -> old.isTrue() ? old : other);
        ALL.put("or", new Operator(OR, (left, right) -> Control.logic(true, left, right)));
        ALL.put("and", new Operator(AND, (left, right) -> Control.logic(false, left, right)));
        computing("==", COMPARISON, (left, right) -> Bool.of(Order.isEqual(left, right)));
        computing("!=", COMPARISON, (left, right) -> Bool.of(!Order.isEqual(left, right)));
        comparison("<", order -> order < 0);
        comparison("<=", order -> order <= 0);
        comparison(">", order -> order > 0);
        comparison(">=", order -> order >= 0);
        arithmetic("+", SUM, Arithmetic::add);
        arithmetic("-", SUM, Arithmetic::subtract);
        arithmetic("*", PRODUCT, Arithmetic::multiply);
        arithmetic("/", PRODUCT, Arithmetic::divide);
        arithmetic("%", PRODUCT, Arithmetic::remainder);
    }

    static @Nullable Operator of(Token token) {
        return token.is(token.text()) ? ALL.get(token.text()) : null;
    }

    /** {@code a == b == c} is a syntax error, and so is {@code a = b = c}. */
    boolean canChain() {
        return level != ASSIGNMENT && level != COMPARISON;
    }

    private static void comparison(String symbol, IntPredicate holds) {
        computing(symbol, COMPARISON, (left, right) -> Bool.of(holds.test(Order.compare(left, right))));
    }

    private static void arithmetic(String symbol, int level, BinaryOperator<Value> function) {
        computing(symbol, level, function);
        assignment(symbol + "=", function);
    }

    private static void computing(String symbol, int level, BinaryOperator<Value> function) {
        ALL.put(symbol, new Operator(level, (left, right) -> Construction.binary(left, right, function)));
    }

    private static void assignment(String symbol, BinaryOperator<Value> function) {
        ALL.put(symbol, new Operator(ASSIGNMENT, (left, right) -> Assignments.combine(left, right, function)));
    }
}
