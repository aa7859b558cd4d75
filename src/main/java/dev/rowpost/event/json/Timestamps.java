package dev.rowpost.event.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Writes RFC 3339 with six decimals, so that the order of the texts is the order of the times. */
public final class Timestamps {
    private static final byte[] PATTERN = "0000-00-00 00:00:00".getBytes(UTF_8);
    private static final byte[] UTC = "+00".getBytes(UTF_8);
    private static final byte[] NO_FRACTION = ".000000".getBytes(UTF_8);
    private static final int DATE_LENGTH = 10;
    private static final byte[] END_IN_UTC = "Z\"".getBytes(UTF_8);
    private static final long MICROS_A_SECOND = 1_000_000;

    /** The text up to a second's fraction. Events that follow each other mostly share it. */
    private static final class Second {
        private static final DateTimeFormatter FORMAT =
                DateTimeFormatter.ofPattern("'\"'uuuu-MM-dd'T'HH:mm:ss.", Locale.ROOT);

        private final long epochSecond;
        private final byte[] text;

        Second(long epochSecond) {
            this.epochSecond = epochSecond;
            text = FORMAT.format(LocalDateTime.ofEpochSecond(epochSecond, 0, ZoneOffset.UTC))
                    .getBytes(UTF_8);
        }
    }

    private static volatile Second lastSecond = new Second(0);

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
        long epochSecond = Math.floorDiv(micros, MICROS_A_SECOND);
        Second second = lastSecond;
        if (second.epochSecond != epochSecond) {
            second = new Second(epochSecond);
            lastSecond = second;
        }
        out.write(second.text);
        out.writeDigits(micros - epochSecond * MICROS_A_SECOND, 6);
        out.write(END_IN_UTC);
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
