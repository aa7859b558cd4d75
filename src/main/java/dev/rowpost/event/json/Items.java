package dev.rowpost.event.json;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Reads the items in PostgreSQL's text of a value: an array's elements, or a composite's quoted fields. An item's range includes
 * its quotes. Inside them an array escapes with a backslash, and a composite by doubling.
 */
public final class Items {
    /** The position that says that there is no item. */
    public static final int INVALID = JsonTokens.INVALID;

    private static final byte[] NULL = "NULL".getBytes(UTF_8);

    private Items() {}

    /** The position after the item that starts at {@code from}, or {@link #INVALID}. */
    public static int end(byte[] text, int from, int to, char delimiter) {
        if (text[from] == '"') {
            return endOfQuoted(text, from + 1, to);
        }
        int end = from;
        while (end < to && text[end] != delimiter && text[end] != '}') {
            end++;
        }
        return end == from ? INVALID : end;
    }

    public static boolean isNull(byte[] text, int from, int end) {
        return JsonTokens.word(NULL, text, from, end) == end;
    }

    /** Copies a quoted item's text to {@code plain}, which needs no more room than the item has. Returns its length. */
    public static int unquote(byte[] text, int from, int end, byte[] plain) {
        int length = 0;
        for (int at = from + 1; at < end - 1; at++) {
            plain[length++] = isQuoteOrBackslash(text[at]) ? text[++at] : text[at];
        }
        return length;
    }

    /** Writes the quoted item that starts at {@code from}, and returns its {@link #end}. Only one with escapes is copied. */
    static int writeQuoted(JsonOutput out, ValueType type, byte[] text, int from, int to) {
        int stop = nextQuoteOrBackslash(text, from + 1, to);
        int end = endOfQuoted(text, stop, to);
        if (end == stop + 1) {
            type.write(out, text, from + 1, stop);
        } else if (end != INVALID) {
            byte[] plain = new byte[end - from];
            type.write(out, plain, 0, unquote(text, from, end, plain));
        }
        return end;
    }

    /** Starts inside the quotes, before any escape. */
    private static int endOfQuoted(byte[] text, int from, int to) {
        for (int at = nextQuoteOrBackslash(text, from, to); at < to; at = nextQuoteOrBackslash(text, at + 2, to)) {
            if (text[at] == '"' && (at + 1 == to || text[at + 1] != '"')) {
                return at + 1;
            }
        }
        return INVALID;
    }

    private static int nextQuoteOrBackslash(byte[] text, int from, int to) {
        int at = from;
        while (at < to && !isQuoteOrBackslash(text[at])) {
            at++;
        }
        return at;
    }

    private static boolean isQuoteOrBackslash(byte b) {
        return b == '"' || b == '\\';
    }
}
