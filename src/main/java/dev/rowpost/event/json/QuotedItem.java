package dev.rowpost.event.json;

/** An element of an array or a field of a composite, in double quotes. */
final class QuotedItem {
    private QuotedItem() {}

    /**
     * Writes the item whose opening quote is at {@code from}, and returns the position after its closing quote, or
     * {@link JsonTokens#INVALID}. An array escapes with a backslash, and a composite by doubling.
     */
    static int write(JsonOutput out, ValueType type, byte[] text, int from, int to) {
        int start = from + 1;
        int escapes = 0;
        int end = start;
        for (; end < to; end++) {
            if (text[end] == '\\' || (text[end] == '"' && end + 1 < to && text[end + 1] == '"')) {
                escapes++;
                end++;
            } else if (text[end] == '"') {
                break;
            }
        }
        if (end >= to) {
            return JsonTokens.INVALID;
        }
        if (escapes == 0) {
            type.write(out, text, start, end);
        } else {
            byte[] plain = unescape(text, start, end - start - escapes);
            type.write(out, plain, 0, plain.length);
        }
        return end + 1;
    }

    private static byte[] unescape(byte[] text, int from, int length) {
        byte[] plain = new byte[length];
        int at = from;
        for (int i = 0; i < length; i++) {
            if (text[at] == '\\' || text[at] == '"') {
                at++;
            }
            plain[i] = text[at++];
        }
        return plain;
    }
}
