package dev.rowpost.event.json;

/**
 * An array, with one level of JSON arrays for each dimension. JSON has no place for lower bounds.
 *
 * @param element the elements' type
 * @param delimiter a comma for nearly every type, and a semicolon for {@code box}
 */
public record ArrayType(ValueType element, char delimiter) implements ValueType {
    private static final int MAX_DIMENSIONS = 6;

    @Override
    public boolean tryWrite(JsonOutput out, byte[] text, int from, int to) {
        int at = skipBounds(text, from, to);
        if (at == to || text[at] != '{') {
            return false;
        }
        int depth = 0;
        while (true) {
            for (; at < to && text[at] == '{'; at++) {
                if (++depth > MAX_DIMENSIONS) {
                    return false;
                }
                out.write('[');
            }
            if (at == to) {
                return false;
            }
            if (text[at] != '}' || text[at - 1] != '{') {
                at = writeElement(out, text, at, to);
                if (at == JsonTokens.INVALID) {
                    return false;
                }
            }
            for (; at < to && text[at] == '}' && depth > 0; at++, depth--) {
                out.write(']');
            }
            if (depth == 0) {
                return at == to;
            }
            if (at == to || text[at++] != delimiter) {
                return false;
            }
            out.write(',');
        }
    }

    @Override
    public boolean embedsJson() {
        return element.embedsJson();
    }

    private int writeElement(JsonOutput out, byte[] text, int from, int to) {
        if (text[from] == '"') {
            return Items.writeQuoted(out, element, text, from, to);
        }
        int end = Items.end(text, from, to, delimiter);
        if (end == Items.INVALID) {
            return end;
        } else if (Items.isNull(text, from, end)) {
            out.writeNull();
        } else {
            element.write(out, text, from, end);
        }
        return end;
    }

    /** Passes over the {@code [0:2]=} of an array that doesn't start at 1. */
    private static int skipBounds(byte[] text, int from, int to) {
        int at = from;
        while (at < to && (Digits.is(text[at]) || "[:]-".indexOf(text[at]) >= 0)) {
            at++;
        }
        return at < to && text[from] == '[' && text[at] == '=' ? at + 1 : from;
    }
}
