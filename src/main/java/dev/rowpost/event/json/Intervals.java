package dev.rowpost.event.json;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Turns {@code 1 year -2 days +03:00:04.5} into {@code P1Y-2DT3H4.5S}, as {@code IntervalStyle = iso_8601} does. Each
 * field keeps its own sign, because months, days and time don't convert into each other.
 */
final class Intervals {
    private static final byte[][] UNITS = {" year".getBytes(UTF_8), " mon".getBytes(UTF_8), " day".getBytes(UTF_8)};
    private static final String DESIGNATORS = "YMD";
    private static final byte[] ZERO = "00:00:00".getBytes(UTF_8);
    private static final byte[] ISO_ZERO = "\"PT0S\"".getBytes(UTF_8);

    private Intervals() {}

    /** False for the infinities too. */
    static boolean write(JsonOutput out, byte[] text, int from, int to) {
        if (JsonTokens.word(ZERO, text, from, to) == to) {
            out.write(ISO_ZERO);
            return true;
        }
        out.write('"');
        out.write('P');
        int at = from;
        for (int unit = 0; unit < UNITS.length && at < to; unit++) {
            int digits = skipSign(text, at);
            int number = Digits.skip(text, digits, to);
            int end = JsonTokens.word(UNITS[unit], text, number, to);
            if (number > digits && end != JsonTokens.INVALID) {
                field(out, text[at] == '-', text, digits, number, DESIGNATORS.charAt(unit));
                at = end < to && text[end] == 's' ? end + 1 : end;
                if (at < to && (text[at++] != ' ' || at == to)) {
                    return false;
                }
            }
        }
        boolean parsed = at == to ? to > from : writeTime(out, text, at, to);
        out.write('"');
        return parsed;
    }

    private static boolean writeTime(JsonOutput out, byte[] text, int from, int to) {
        int hours = skipSign(text, from);
        int minutes = Digits.skip(text, hours, to) + 1;
        int seconds = minutes + 3;
        int fraction = seconds + 2;
        if (minutes == hours + 1
                || fraction > to
                || !isTwoDigitsAfterColon(text, minutes)
                || !isTwoDigitsAfterColon(text, seconds)
                || JsonTokens.number(text, seconds + 1, to) != to
                || (fraction < to && (text[fraction] != '.' || Digits.skip(text, fraction + 1, to) != to))) {
            return false;
        }
        boolean negative = text[from] == '-';
        out.write('T');
        // PostgreSQL prints a time of zero only on its own.
        boolean any = field(out, negative, text, hours, minutes - 1, 'H');
        any |= field(out, negative, text, minutes, seconds - 1, 'M');
        any |= field(out, negative, text, seconds, to, 'S');
        return any;
    }

    /** Writes nothing for zero, and returns whether it wrote. */
    private static boolean field(JsonOutput out, boolean negative, byte[] text, int from, int to, char designator) {
        int at = from;
        while (at < to && text[at] == '0' && (at + 1 == to || text[at + 1] != '.')) {
            at++;
        }
        if (at == to) {
            return false;
        }
        if (negative) {
            out.write('-');
        }
        out.write(text, at, to);
        out.write(designator);
        return true;
    }

    private static boolean isTwoDigitsAfterColon(byte[] text, int at) {
        return text[at - 1] == ':' && Digits.is(text[at]) && Digits.is(text[at + 1]);
    }

    private static int skipSign(byte[] text, int at) {
        return text[at] == '-' || text[at] == '+' ? at + 1 : at;
    }
}
