package dev.rowpost.sink.clickhouse;

import dev.rowpost.event.json.Items;

/** An array. ClickHouse has no NULL array, so that becomes an empty one, and a {@link SimpleTypes.NullFlag} tells the two apart. */
record ArrayType(String name, ColumnType element) implements ColumnType {
    @Override
    public void write(BinaryOutput out, byte[] text, int from, int to) {
        int close = to - 1;
        if (close <= from || text[from] != '{' || text[close] != '}') {
            throw new UnfitValueException("it isn't an array that starts at index 1");
        }
        int count = 0;
        for (int at = from + 1; at < close; at = endOfItem(text, at, close) + 1) {
            count++;
        }
        out.writeLength(count);
        for (int at = from + 1; at < close; ) {
            int end = endOfItem(text, at, close);
            writeItem(out, text, at, end);
            at = end + 1;
        }
    }

    private void writeItem(BinaryOutput out, byte[] text, int from, int to) {
        if ((text[from] == '{') != (element instanceof ArrayType)) {
            throw new UnfitValueException("it has another number of dimensions");
        } else if (text[from] == '"') {
            byte[] plain = new byte[to - from];
            element.write(out, plain, 0, Items.unquote(text, from, to, plain));
        } else if (Items.isNull(text, from, to)) {
            element.writeNull(out);
        } else {
            element.write(out, text, from, to);
        }
    }

    /** Returns the position after an element, or after a whole inner array. */
    private static int endOfItem(byte[] text, int from, int to) {
        int depth = 0;
        int at = from;
        do {
            if (text[at] == '{') {
                depth++;
                at++;
            } else if (depth > 0 && text[at] == '}') {
                depth--;
                at++;
            } else if (depth > 0 && text[at] == ',') {
                at++;
            } else {
                at = Items.end(text, at, to, ',');
            }
            if (at == Items.INVALID) {
                throw new UnfitValueException("it isn't an array");
            }
        } while (depth > 0 && at < to);
        return at;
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
