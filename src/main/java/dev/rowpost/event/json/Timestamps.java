package dev.rowpost.event.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.LocalDate;

/** Writes RFC 3339 with six decimals, so that the order of the texts is the order of the times. */
public final class Timestamps {
    private static final byte[] PATTERN = "0000-00-00 00:00:00".getBytes(UTF_8);
    private static final byte[] UTC = "+00".getBytes(UTF_8);
    private static final byte[] NO_FRACTION = ".000000".getBytes(UTF_8);
    private static final int DATE_LENGTH = 10;
    private static final long MICROS_A_DAY = 86_400_000_000L;

    private Timestamps() {}

    /** Takes PostgreSQL's ISO style. False for what RFC 3339 can't express: infinity, BC and years past 9999. */
    static boolean write(JsonOutput out, byte[] text, int from, int to, boolean zoned) {
        int fraction = from + PATTERN.length;
        int end = zoned ? to - UTC.length : to;
        if (end < fraction
                || !fitsPattern(text, from)
                || !isFraction(text, fraction, end)
                || (zoned && JsonTokens.word(UTC, text, end, to) != to)) {
            return false;
        }
        out.write('"');
        out.write(text, from, from + DATE_LENGTH);
        out.write('T');
        out.write(text, from + DATE_LENGTH + 1, end);
        out.write(NO_FRACTION, end - fraction, NO_FRACTION.length);
        if (zoned) {
            out.write('Z');
        }
        out.write('"');
        return true;
    }

    /** Takes microseconds since the Unix epoch. */
    public static void write(JsonOutput out, long micros) {
        LocalDate date = LocalDate.ofEpochDay(Math.floorDiv(micros, MICROS_A_DAY));
        long ofDay = Math.floorMod(micros, MICROS_A_DAY);
        int seconds = (int) (ofDay / 1_000_000);
        field(out, '"', date.getYear(), 4);
        field(out, '-', date.getMonthValue(), 2);
        field(out, '-', date.getDayOfMonth(), 2);
        field(out, 'T', seconds / 3600, 2);
        field(out, ':', seconds / 60 % 60, 2);
        field(out, ':', seconds % 60, 2);
        field(out, '.', ofDay % 1_000_000, 6);
        out.write('Z');
        out.write('"');
    }

    private static void field(JsonOutput out, char before, long value, int digits) {
        out.write(before);
        out.writeDigits(value, digits);
    }

    private static boolean fitsPattern(byte[] text, int from) {
        for (int i = 0; i < PATTERN.length; i++) {
            if (PATTERN[i] == '0' ? !Digits.is(text[from + i]) : text[from + i] != PATTERN[i]) {
                return false;
            }
        }
        return true;
    }

    private static boolean isFraction(byte[] text, int from, int to) {
        return from == to
                || (text[from] == '.'
                        && to - from > 1
                        && to - from <= NO_FRACTION.length
                        && Digits.skip(text, from + 1, to) == to);
    }
}
