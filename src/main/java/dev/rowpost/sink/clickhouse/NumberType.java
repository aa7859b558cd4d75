package dev.rowpost.sink.clickhouse;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.math.BigDecimal;
import java.math.BigInteger;

/** An integer or a decimal. Both are stored as an integer: the value times ten to the scale. */
final class NumberType implements ColumnType.Fixed {
    static final int MAX_DIGITS = 76;

    private static final int LONG_DIGITS = 18;

    /** PostgreSQL prints at most 16,383 digits after the point, so a longer text has too many before it. */
    private static final int MAX_TEXT = 16_500;

    private final String name;
    private final int width;
    private final int scale;
    private final BigInteger min;
    private final BigInteger max;
    private final long longMin;
    private final long longMax;

    private NumberType(String name, int width, int scale, BigInteger min, BigInteger max) {
        this.name = name;
        this.width = width;
        this.scale = scale;
        this.min = min;
        this.max = max;
        longMin = min.max(BigInteger.valueOf(Long.MIN_VALUE)).longValue();
        longMax = max.min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
    }

    static NumberType integer(String name, int bits, boolean signed) {
        BigInteger end = BigInteger.ONE.shiftLeft(signed ? bits - 1 : bits);
        return new NumberType(name, bits / 8, 0, signed ? end.negate() : BigInteger.ZERO, end.subtract(BigInteger.ONE));
    }

    static NumberType decimal(String name, int precision, int scale) {
        int width = precision <= 9 ? 4 : precision <= 18 ? 8 : precision <= 38 ? 16 : 32;
        BigInteger max = BigInteger.TEN.pow(precision).subtract(BigInteger.ONE);
        return new NumberType(name, width, scale, max.negate(), max);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public int width() {
        return width;
    }

    @Override
    public void write(BinaryOutput out, byte[] text, int from, int to) {
        if (!tryWriteLong(out, text, from, to)) {
            BigInteger value = unscaled(new String(text, from, Math.min(to - from, MAX_TEXT), US_ASCII));
            for (int done = 0; done < width; done += Long.BYTES) {
                out.writeNumber(value.shiftRight(done * Byte.SIZE).longValue(), Math.min(Long.BYTES, width - done));
            }
        }
    }

    /** The quick way for most values. It writes nothing if it returns false. */
    private boolean tryWriteLong(BinaryOutput out, byte[] text, int from, int to) {
        boolean negative = from < to && text[from] == '-';
        long value = 0;
        int digits = 0;
        int point = to - 1;
        for (int at = negative ? from + 1 : from; at < to; at++) {
            if (text[at] >= '0' && text[at] <= '9') {
                value = value * 10 + (text[at] - '0');
                digits++;
            } else if (text[at] == '.' && point == to - 1) {
                point = at;
            } else {
                return false;
            }
        }
        int zeros = scale - (to - 1 - point);
        if (digits == 0 || zeros < 0 || digits + zeros > LONG_DIGITS) {
            return false;
        }
        for (int i = 0; i < zeros; i++) {
            value *= 10;
        }
        value = negative ? -value : value;
        if (value < longMin || value > longMax) {
            return false;
        }
        out.writeNumber(value, width);
        return true;
    }

    private BigInteger unscaled(String text) {
        BigDecimal number;
        try {
            number = new BigDecimal(text).stripTrailingZeros();
        } catch (NumberFormatException | ArithmeticException e) {
            throw new UnfitValueException("it isn't a finite number");
        }
        if (number.scale() > scale) {
            throw new UnfitValueException("it has too many digits after the point");
        }
        // The first test keeps a huge exponent from being multiplied out.
        if ((long) number.precision() - number.scale() <= MAX_DIGITS + 2) {
            BigInteger value = number.setScale(scale).unscaledValue();
            if (value.compareTo(min) >= 0 && value.compareTo(max) <= 0) {
                return value;
            }
        }
        throw new UnfitValueException("it is out of range");
    }
}
