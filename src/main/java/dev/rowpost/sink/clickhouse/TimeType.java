package dev.rowpost.sink.clickhouse;

import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.Optional;

/**
 * A date or a timestamp, stored as a count of units since 1970 in UTC. The ranges are those that ClickHouse documents. It
 * stores some values outside them, and its functions then give wrong results.
 *
 * @param unitNanos the length of one unit
 * @param first the first day in range, counted from 1970
 */
record TimeType(String name, int width, long unitNanos, long first, long last) implements ColumnType.Fixed {
    private static final long SECOND = 1_000_000_000;
    private static final long DAY = 86_400 * SECOND;
    private static final int DATE_LENGTH = "2000-01-01".length();
    private static final int SECONDS_LENGTH = "2000-01-01 00:00:00".length();

    static TimeType date(String name) {
        return new TimeType(name, 2, DAY, 0, day("2149-06-06"));
    }

    static TimeType date32(String name) {
        return new TimeType(name, 4, DAY, day("1900-01-01"), day("2299-12-31"));
    }

    static TimeType dateTime(String name) {
        return new TimeType(name, 4, SECOND, 0, day("2106-02-06"));
    }

    static TimeType dateTime64(String name, int digits) {
        long unit = BigInteger.TEN.pow(9 - digits).longValue();
        return new TimeType(name, 8, unit, day("1900-01-01"), day(digits == 9 ? "2262-04-10" : "2299-12-31"));
    }

    private static long day(String date) {
        return LocalDate.parse(date).toEpochDay();
    }

    @Override
    public void write(BinaryOutput out, byte[] text, int from, int to) {
        boolean hasZone = to - from > SECONDS_LENGTH && text[to - 3] == '+' && digits(text, to - 2, to) == 0;
        int end = hasZone ? to - 3 : to;
        if (end - from != DATE_LENGTH && (end - from < SECONDS_LENGTH || end - from > SECONDS_LENGTH + 10)) {
            throw outOfRange();
        }
        long day = readDay(text, from);
        long nanos = end - from == DATE_LENGTH ? 0 : readTime(text, from + DATE_LENGTH, end);
        if (nanos % unitNanos != 0) {
            throw new UnfitValueException("it is more precise than that type");
        }
        out.writeNumber(day * (DAY / unitNanos) + nanos / unitNanos, width);
    }

    @Override
    public Optional<String> keyText(String column) {
        return Optional.of(
                unitNanos == DAY ? "toString(" + column + ")" : "concat(toString(" + column + ", 'UTC'), '+00')");
    }

    private long readDay(byte[] text, int at) {
        if (text[at + 4] != '-' || text[at + 7] != '-') {
            throw outOfRange();
        }
        try {
            long day = LocalDate.of(
                            digits(text, at, at + 4), digits(text, at + 5, at + 7), digits(text, at + 8, at + 10))
                    .toEpochDay();
            if (day >= first && day <= last) {
                return day;
            }
            throw outOfRange();
        } catch (DateTimeException e) {
            throw outOfRange();
        }
    }

    /** Reads a space and {@code 12:34:56.789}. The "BC" of an early year is no digit, and so is refused. */
    private long readTime(byte[] text, int at, int end) {
        int point = at + 9;
        if (text[at + 3] != ':' || text[at + 6] != ':' || (point < end && text[point] != '.')) {
            throw outOfRange();
        }
        long seconds =
                digits(text, at + 1, at + 3) * 3600L + digits(text, at + 4, at + 6) * 60L + digits(text, at + 7, point);
        long fraction = digits(text, point + 1, end);
        for (int places = Math.max(0, end - point - 1); places < 9; places++) {
            fraction *= 10;
        }
        return seconds * SECOND + fraction;
    }

    private int digits(byte[] text, int from, int to) {
        int value = 0;
        for (int at = from; at < to; at++) {
            if (text[at] < '0' || text[at] > '9') {
                throw outOfRange();
            }
            value = value * 10 + (text[at] - '0');
        }
        return value;
    }

    private UnfitValueException outOfRange() {
        return new UnfitValueException(
                "it isn't between " + LocalDate.ofEpochDay(first) + " and " + LocalDate.ofEpochDay(last));
    }
}
