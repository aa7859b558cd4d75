package dev.rowpost.event.json;

import dev.rowpost.api.EventRejectedException;
import java.util.BitSet;

/**
 * Copies a {@code json} or {@code jsonb} value token by token, without the white space between them. No token is
 * decoded, so every digit, escape and duplicate key stays as it was stored.
 */
final class EmbeddedJson {
    static final int MAX_DEPTH = 10_000;

    private enum Expect {
        VALUE,
        VALUE_OR_CLOSE,
        NAME,
        NAME_OR_CLOSE,
        COLON,
        COMMA_OR_CLOSE
    }

    private EmbeddedJson() {}

    /** False if the text is not JSON. */
    static boolean write(JsonOutput out, byte[] text, int from, int to) {
        BitSet isObject = new BitSet();
        int depth = 0;
        int deepest = 0;
        Expect expect = Expect.VALUE;
        int copied = from;
        int at = from;
        while (at < to) {
            byte first = text[at];
            int end = at + 1;
            switch (first) {
                case ' ', '\t', '\n', '\r' -> {
                    out.write(text, copied, at);
                    copied = end;
                }
                case '{', '[' -> {
                    if (!isValue(expect)) {
                        return false;
                    }
                    isObject.set(depth++, first == '{');
                    deepest = Math.max(deepest, depth);
                    expect = first == '{' ? Expect.NAME_OR_CLOSE : Expect.VALUE_OR_CLOSE;
                }
                case '}', ']' -> {
                    if (!mayClose(expect) || depth == 0 || isObject.get(--depth) != (first == '}')) {
                        return false;
                    }
                    expect = Expect.COMMA_OR_CLOSE;
                }
                case ',' -> {
                    if (expect != Expect.COMMA_OR_CLOSE || depth == 0) {
                        return false;
                    }
                    expect = isObject.get(depth - 1) ? Expect.NAME : Expect.VALUE;
                }
                case ':' -> {
                    if (expect != Expect.COLON) {
                        return false;
                    }
                    expect = Expect.VALUE;
                }
                default -> {
                    boolean isName = first == '"' && (expect == Expect.NAME || expect == Expect.NAME_OR_CLOSE);
                    end = JsonTokens.scalar(text, at, to);
                    if (end == JsonTokens.INVALID || !(isName || isValue(expect))) {
                        return false;
                    }
                    expect = isName ? Expect.COLON : Expect.COMMA_OR_CLOSE;
                }
            }
            at = end;
        }
        if (depth > 0 || expect != Expect.COMMA_OR_CLOSE) {
            return false;
        }
        if (deepest > MAX_DEPTH) {
            throw new EventRejectedException("nested " + deepest + " levels deep, and the limit is " + MAX_DEPTH);
        }
        out.write(text, copied, to);
        return true;
    }

    /** A cheap pre-check. It is false for nearly every value, which then needs no full parse. */
    static boolean mayBeTooDeep(byte[] text, int from, int to) {
        if (to - from <= 2 * MAX_DEPTH) {
            return false;
        }
        int opened = 0;
        for (int at = from; at < to && opened <= MAX_DEPTH; at++) {
            if (text[at] == '[' || text[at] == '{') {
                opened++;
            }
        }
        return opened > MAX_DEPTH;
    }

    private static boolean isValue(Expect expect) {
        return expect == Expect.VALUE || expect == Expect.VALUE_OR_CLOSE;
    }

    private static boolean mayClose(Expect expect) {
        return expect == Expect.COMMA_OR_CLOSE || expect == Expect.VALUE_OR_CLOSE || expect == Expect.NAME_OR_CLOSE;
    }
}
