package dev.rowpost.event.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.HexFormat;

/**
 * Finds the end of a token of RFC 8259. Each method returns {@link #INVALID} if no such token starts at {@code from}.
 */
final class JsonTokens {
    static final int INVALID = -1;
    static final byte[] NULL = "null".getBytes(UTF_8);
    static final byte[] TRUE = "true".getBytes(UTF_8);
    static final byte[] FALSE = "false".getBytes(UTF_8);

    private JsonTokens() {}

    static int scalar(byte[] text, int from, int to) {
        return switch (text[from]) {
            case '"' -> string(text, from, to);
            case 't' -> word(TRUE, text, from, to);
            case 'f' -> word(FALSE, text, from, to);
            case 'n' -> word(NULL, text, from, to);
            default -> number(text, from, to);
        };
    }

    static int word(byte[] word, byte[] text, int from, int to) {
        int end = from + word.length;
        return end <= to && Arrays.equals(text, from, end, word, 0, word.length) ? end : INVALID;
    }

    static int number(byte[] text, int from, int to) {
        int start = from < to && text[from] == '-' ? from + 1 : from;
        int at = start < to && text[start] == '0' ? start + 1 : digits(text, start, to);
        if (at != INVALID && at < to && text[at] == '.') {
            at = digits(text, at + 1, to);
        }
        if (at != INVALID && at < to && (text[at] == 'e' || text[at] == 'E')) {
            boolean signed = at + 1 < to && (text[at + 1] == '+' || text[at + 1] == '-');
            at = digits(text, at + (signed ? 2 : 1), to);
        }
        return at;
    }

    private static int digits(byte[] text, int from, int to) {
        int end = Digits.skip(text, from, to);
        return end == from ? INVALID : end;
    }

    private static int string(byte[] text, int from, int to) {
        int at = from + 1;
        while (at != INVALID) {
            at = JsonString.skipPlain(text, at, to);
            if (at < to && text[at] == '"') {
                return at + 1;
            }
            at = at + 1 < to && text[at] == '\\' ? escape(text, at + 1, to) : INVALID;
        }
        return INVALID;
    }

    private static int escape(byte[] text, int from, int to) {
        if (text[from] != 'u') {
            return "\"\\/bfnrt".indexOf(text[from]) < 0 ? INVALID : from + 1;
        }
        for (int at = from + 1; at <= from + 4; at++) {
            if (at == to || !HexFormat.isHexDigit(text[at])) {
                return INVALID;
            }
        }
        return from + 5;
    }
}
