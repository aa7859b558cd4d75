package dev.rowpost.event.json;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Reads the items in PostgreSQL's text of one value: an array's elements, or a composite's quoted fields. After {@link #read},
 * the item's own text is {@link #bytes} from {@link #from} to {@link #to}. Only an item with escapes is copied.
 */
public final class ItemReader {
    /** The position that says that there is no item. */
    public static final int INVALID = JsonTokens.INVALID;

    private static final byte[] NULL = "NULL".getBytes(UTF_8);

    private final byte[] text;
    private final int limit;
    private final char delimiter;
    private int start;
    private int length;
    private boolean hasEscapes;
    private boolean isNull;

    public ItemReader(byte[] text, int limit, char delimiter) {
        this.text = text;
        this.limit = limit;
        this.delimiter = delimiter;
    }

    /** Reads the item that starts at this position. Returns the position after it, or {@link #INVALID}. */
    public int read(int at) {
        return text[at] == '"' ? readQuoted(at + 1) : readBare(at);
    }

    public boolean isNull() {
        return isNull;
    }

    public byte[] bytes() {
        return hasEscapes ? unescape() : text;
    }

    public int from() {
        return hasEscapes ? 0 : start;
    }

    public int to() {
        return from() + length;
    }

    private int readBare(int at) {
        int end = at;
        while (end < limit && text[end] != delimiter && text[end] != '}') {
            end++;
        }
        start = at;
        length = end - at;
        hasEscapes = false;
        isNull = JsonTokens.word(NULL, text, at, end) == end;
        return end == at ? INVALID : end;
    }

    /** An array escapes with a backslash, and a composite by doubling. */
    private int readQuoted(int at) {
        int escapes = 0;
        int end = at;
        for (; end < limit; end++) {
            if (text[end] == '\\' || (text[end] == '"' && end + 1 < limit && text[end + 1] == '"')) {
                escapes++;
                end++;
            } else if (text[end] == '"') {
                break;
            }
        }
        start = at;
        length = end - at - escapes;
        hasEscapes = escapes > 0;
        isNull = false;
        return end < limit ? end + 1 : INVALID;
    }

    private byte[] unescape() {
        byte[] plain = new byte[length];
        int at = start;
        for (int i = 0; i < plain.length; i++) {
            if (text[at] == '\\' || text[at] == '"') {
                at++;
            }
            plain[i] = text[at++];
        }
        return plain;
    }
}
