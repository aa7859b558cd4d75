package dev.rowpost.sink.clickhouse;

import dev.rowpost.event.json.ItemReader;

/** An array. ClickHouse has no NULL array, so that becomes an empty one, and a {@link SimpleTypes.NullFlag} tells the two apart. */
record ArrayType(String name, ColumnType element) implements ColumnType {
    @Override
    public void write(BinaryOutput out, byte[] text, int from, int to) {
        int close = to - 1;
        if (close <= from || text[from] != '{' || text[close] != '}') {
            throw new UnfitValueException("it isn't an array that starts at index 1");
        }
        ItemReader item = new ItemReader(text, close, ',');
        int count = 0;
        for (int at = from + 1; at < close; at = readItem(item, text, at, close) + 1) {
            count++;
        }
        out.writeLength(count);
        for (int at = from + 1; at < close; ) {
            int end = readItem(item, text, at, close);
            if ((text[at] == '{') != (element instanceof ArrayType)) {
                throw new UnfitValueException("it has another number of dimensions");
            } else if (element instanceof ArrayType) {
                element.write(out, text, at, end);
            } else if (item.isNull()) {
                element.writeNull(out);
            } else {
                element.write(out, item.bytes(), item.from(), item.to());
            }
            at = end + 1;
        }
    }

    /** Returns the position after an element, or after a whole inner array. */
    private static int readItem(ItemReader item, byte[] text, int from, int to) {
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
                at = item.read(at);
            }
            if (at == ItemReader.INVALID) {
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
