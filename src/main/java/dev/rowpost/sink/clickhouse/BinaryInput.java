package dev.rowpost.sink.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.List;

/** Reads {@code RowBinary}. Past the end it throws {@link BufferUnderflowException}. */
final class BinaryInput {
    private final ByteBuffer buffer;

    BinaryInput(ByteBuffer bytes) {
        buffer = bytes.slice();
    }

    boolean hasMore() {
        return buffer.hasRemaining();
    }

    int readByte() {
        return buffer.get();
    }

    int readLength() {
        int length = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = buffer.get();
            length |= (next & 0x7f) << shift;
            if (next >= 0) {
                return length;
            }
        }
    }

    void skip(int bytes) {
        if (bytes < 0 || bytes > buffer.remaining()) {
            throw new BufferUnderflowException();
        }
        buffer.position(buffer.position() + bytes);
    }

    String readString() {
        int length = readLength();
        skip(length);
        return new String(buffer.array(), buffer.arrayOffset() + buffer.position() - length, length, UTF_8);
    }

    /** The bytes of the next value. */
    ByteBuffer readValue(ColumnType type) {
        return readValues(List.of(type));
    }

    /** The bytes of the next values, together. */
    ByteBuffer readValues(List<ColumnType> types) {
        int start = buffer.position();
        types.forEach(type -> type.skip(this));
        return buffer.slice(start, buffer.position() - start);
    }
}
