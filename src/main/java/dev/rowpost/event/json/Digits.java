package dev.rowpost.event.json;

import java.util.stream.LongStream;

/** Decimal digits in ASCII. */
final class Digits {
    /** The powers of ten that fit a long. */
    static final long[] POWERS =
            LongStream.iterate(1, power -> power * 10).limit(19).toArray();

    private static final byte[] PAIRS = new byte[200];

    static {
        for (int i = 0; i < 100; i++) {
            PAIRS[2 * i] = (byte) ('0' + i / 10);
            PAIRS[2 * i + 1] = (byte) ('0' + i % 10);
        }
    }

    private Digits() {}

    static boolean is(byte b) {
        return b >= '0' && b <= '9';
    }

    /** The end of the digits that start here, which is {@code from} if there are none. */
    static int skip(byte[] text, int from, int to) {
        int at = from;
        while (at < to && is(text[at])) {
            at++;
        }
        return at;
    }

    /** Fills the range with the last digits of a number that isn't negative. */
    static void put(long number, byte[] target, int from, int to) {
        long rest = number;
        int at = to;
        while (at - from >= 2) {
            long hundreds = rest / 100;
            int pair = 2 * (int) (rest - hundreds * 100);
            target[--at] = PAIRS[pair + 1];
            target[--at] = PAIRS[pair];
            rest = hundreds;
        }
        if (at > from) {
            target[from] = (byte) ('0' + rest % 10);
        }
    }
}
