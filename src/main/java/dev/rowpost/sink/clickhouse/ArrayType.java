package dev.rowpost.sink.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** An array. ClickHouse has no NULL array, so that becomes an empty one, and a {@link SimpleTypes.NullFlag} tells the two apart. */
record ArrayType(String name, ColumnType element) implements ColumnType {
    private static final byte[] NULL = "NULL".getBytes(UTF_8);

    @Override
    public void write(BinaryOutput out, byte[] text, int from, int to) {
        if (to - from < 2 || text[from] != '{' || text[to - 1] != '}') {
            throw new UnfitValueException("it isn't an array that starts at index 1");
        }
        int count = 0;
        for (int at = from + 1; at < to - 1; at = endOfItem(text, at, to - 1) + 1) {
            count++;
        }
        out.writeLength(count);
        for (int at = from + 1; at < to - 1; ) {
            int end = endOfItem(text, at, to - 1);
            writeItem(out, text, at, end);
            at = end + 1;
        }
    }

    private void writeItem(BinaryOutput out, byte[] text, int from, int to) {
        if ((text[from] == '{') != (element instanceof ArrayType)) {
            throw new UnfitValueException("it has another number of dimensions");
        } else if (text[from] == '"') {
            byte[] plain = new byte[to - from];
            int length = 0;
            for (int at = from + 1; at < to - 1; at++) {
                plain[length++] = text[at] == '\\' ? text[++at] : text[at];
            }
            element.write(out, plain, 0, length);
        } else if (Arrays.equals(text, from, to, NULL, 0, NULL.length)) {
            element.writeNull(out);
        } else {
            element.write(out, text, from, to);
        }
    }

    private static int endOfItem(byte[] text, int from, int to) {
        boolean quoted = false;
        int depth = 0;
        int at = from;
        for (; at < to && (quoted || depth > 0 || text[at] != ','); at++) {
            if (text[at] == '\\') {
                at++;
            } else if (text[at] == '"') {
                quoted = !quoted;
            } else if (!quoted) {
                depth += text[at] == '{' ? 1 : text[at] == '}' ? -1 : 0;
            }
        }
        return Math.min(at, to);
    }

    @Override
    public void writeNull(BinaryOutput out) {
        writeBlank(out);
    }

    @Override
    public void writeBlank(BinaryOutput out) {
        out.writeLength(0);
    }

    @Override
    public void skip(BinaryInput in) {
        for (int left = in.readLength(); left > 0; left--) {
            element.skip(in);
        }
    }
}
