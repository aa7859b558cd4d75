package dev.rowpost.transform.jq;

import java.util.Map;
import java.util.function.DoublePredicate;
import java.util.function.DoubleUnaryOperator;

/** The mathematical functions, where Java's differ from C's or are missing. */
final class Maths {
    static final Map<String, DoubleUnaryOperator> FUNCTIONS = Map.ofEntries(
            Map.entry("floor", Math::floor),
            Map.entry("ceil", Math::ceil),
            Map.entry("round", Maths::round),
            Map.entry("sqrt", Math::sqrt),
            Map.entry("cbrt", Math::cbrt),
            Map.entry("exp", Math::exp),
            Map.entry("exp2", x -> pow(2, x)),
            Map.entry("exp10", x -> pow(10, x)),
            Map.entry("expm1", Math::expm1),
            Map.entry("log", Math::log),
            Map.entry("log2", Maths::log2),
            Map.entry("log10", Math::log10),
            Map.entry("log1p", Math::log1p),
            Map.entry("sin", Math::sin),
            Map.entry("cos", Math::cos),
            Map.entry("tan", Math::tan),
            Map.entry("asin", Math::asin),
            Map.entry("acos", Math::acos),
            Map.entry("atan", Math::atan),
            Map.entry("sinh", Math::sinh),
            Map.entry("cosh", Math::cosh),
            Map.entry("tanh", Math::tanh));
    static final Map<String, DoublePredicate> TESTS = Map.of(
            "isnan", Double::isNaN,
            "isinfinite", Double::isInfinite,
            "isnormal", x -> Double.isFinite(x) && Math.abs(x) >= Double.MIN_NORMAL);

    private Maths() {}

    static double number(Value value) {
        if (value instanceof Num number) {
            return number.value();
        }
        throw JqError.of("%v number required", value);
    }

    /** In C, 1 to any power is 1, and so is -1 to an infinite one. */
    static double pow(double base, double exponent) {
        return base == 1 || (base == -1 && Double.isInfinite(exponent)) ? 1 : Math.pow(base, exponent);
    }

    /** A half goes away from zero. */
    private static double round(double x) {
        double whole = Math.floor(Math.abs(x));
        return Math.copySign(Math.abs(x) - whole >= 0.5 ? whole + 1 : whole, x);
    }

    /** Exact for a power of two. */
    private static double log2(double x) {
        int exponent = x > 0.5 && x < 2 ? 0 : Math.getExponent(x);
        return exponent + Math.log(Math.scalb(x, -exponent)) / Math.log(2);
    }
}
