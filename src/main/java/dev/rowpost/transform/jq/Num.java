package dev.rowpost.transform.jq;

import dev.rowpost.api.EventRejectedException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.NumberInput;
import tools.jackson.core.io.NumberOutput;

/** A number: a double, and the text that it was read from, if any. With that text it keeps every digit. */
public final class Num implements Value {
    /** From here on, a double can't tell neighbouring integers apart. */
    static final double LARGE = 0x1p53;

    /** Longer than any fraction of PostgreSQL's. Reading a decimal takes quadratic time. */
    private static final int MAX_EXACT_LENGTH = 20_000;

    private static final Pattern JSON = Pattern.compile("-?(0|[1-9]\\d*+)(\\.\\d++)?([eE][+-]?\\d++)?");
    private static final Pattern LOOSE = Pattern.compile("[+-]?(\\d++\\.?\\d*+|\\.\\d++)([eE][+-]?\\d++)?");
    private static final Pattern NAMED = Pattern.compile("(?i)([+-]?)(?:nan|(inf|infinity))");

    private final double value;
    private final @Nullable String text;

    private Num(double value, @Nullable String text) {
        this.value = value;
        this.text = text;
    }

    static Num of(double value) {
        return new Num(value, null);
    }

    /** An integer that keeps every digit. It has jq's text wherever that text has the same value. */
    static Num exact(long value) {
        Num near = of((double) value);
        String text = near.text();
        boolean isSame = new BigDecimal(text).compareTo(BigDecimal.valueOf(value)) == 0;
        return new Num(near.value, isSame ? text : Long.toString(value));
    }

    /** Takes a valid JSON number, and keeps its text. */
    static Num ofJson(String text) {
        return new Num(NumberInput.parseDouble(text, true), text);
    }

    /** Takes a number as it stands in an expression. jq keeps its digits, but writes {@code 1e3} as {@code 1E+3}. */
    static Num ofLiteral(String text) {
        double value = Double.parseDouble(text);
        try {
            String sign = text.startsWith("-") ? "-" : "";
            return new Num(value, sign + decimal(text).abs());
        } catch (NumberFormatException exponentOutOfRange) {
            return of(value);
        }
    }

    /** Reads all that jq takes for a number, such as {@code 007}, {@code .5} and {@code nan}. */
    static Optional<Num> parse(String text) {
        if (JSON.matcher(text).matches()) {
            return Optional.of(ofJson(text));
        } else if (LOOSE.matcher(text).matches()) {
            return Optional.of(ofLiteral(text));
        }
        Matcher named = NAMED.matcher(text);
        return named.matches()
                ? Optional.of(of(named.group(2) == null ? Double.NaN : Double.parseDouble(named.group(1) + "Infinity")))
                : Optional.empty();
    }

    double value() {
        return value;
    }

    /** Null unless it is an integer of 64 bits whose every digit is known. */
    @Nullable
    Long toLong() {
        if (value != Math.rint(value) || Math.abs(value) > 0x1p63) {
            return null;
        } else if (Math.abs(value) < LARGE) {
            return (long) value;
        } else if (text == null) {
            return null;
        }
        try {
            return decimal(text).longValueExact();
        } catch (ArithmeticException e) {
            return null;
        }
    }

    /** As in jq, NaN is less than any number, itself included. */
    int compareTo(Num other) {
        if (Double.isNaN(value) || value < other.value) {
            return -1;
        } else if (value != other.value) {
            return 1;
        } else if (text == null || other.text == null || text.equals(other.text)) {
            return 0;
        }
        try {
            return decimal(text).compareTo(decimal(other.text));
        } catch (NumberFormatException exponentOutOfRange) {
            return 0;
        }
    }

    /** Whether both were computed, and have the same bits. */
    boolean isSameDouble(Num other) {
        return text == null && other.text == null && Double.compare(value, other.value) == 0;
    }

    /** As JSON. */
    String text() {
        return text == null ? format(value) : text;
    }

    @Override
    public String type() {
        return "number";
    }

    @Override
    public long weight() {
        return text == null ? 1 : text.length();
    }

    private static BigDecimal decimal(String text) {
        if (text.length() > MAX_EXACT_LENGTH) {
            throw new EventRejectedException("a number is over the limit of " + MAX_EXACT_LENGTH + " digits");
        }
        return new BigDecimal(text);
    }

    /** The fewest digits that read back as the same double, with an exponent where jq has one. */
    private static String format(double value) {
        if (Double.isNaN(value)) {
            return "null";
        } else if (Math.copySign(1, value) < 0) {
            return "-" + format(-value);
        } else if (value < 1e15 && value == Math.rint(value)) {
            return Long.toString((long) value);
        }
        BigDecimal shortest = shortest(Math.min(value, Double.MAX_VALUE));
        int exponent = shortest.precision() - shortest.scale() - 1;
        if (exponent >= -4 && shortest.scale() >= -15) {
            return shortest.toPlainString();
        }
        return shortest.scaleByPowerOfTen(-exponent).toPlainString() + String.format(Locale.ROOT, "e%+03d", exponent);
    }

    /** Java 17's {@code Double.toString} gives too many digits for some numbers, and Jackson's gives at least two. */
    private static BigDecimal shortest(double value) {
        BigDecimal digits = new BigDecimal(NumberOutput.toString(value, true));
        BigDecimal oneDigit = digits.round(new MathContext(1));
        return (value < Double.MIN_NORMAL && oneDigit.doubleValue() == value ? oneDigit : digits).stripTrailingZeros();
    }
}
