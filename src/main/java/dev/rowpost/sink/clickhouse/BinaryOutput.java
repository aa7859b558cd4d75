package dev.rowpost.sink.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;

/** A growing buffer for ClickHouse's format {@code RowBinary}. */
final class BinaryOutput {
    private byte[] bytes = new byte[1024];
    private int size;

    int size() {
        return size;
    }

    /** Forgets what was written after this many bytes. */
    void truncate(int newSize) {
        size = newSize;
    }

    void writeByte(int value) {
        reserve(1);
        bytes[size++] = (byte) value;
    }

    /** Writes a number of {@code width} bytes, the lowest first. Bytes past the eighth have its sign. */
    void writeNumber(long value, int width) {
        reserve(width);
        long rest = value;
        for (int i = 0; i < width; i++) {
            bytes[size++] = (byte) rest;
            rest >>= Byte.SIZE;
        }
    }

    void writeLength(int length) {
        int rest = length;
        for (; rest >= 0x80; rest >>>= 7) {
            writeByte(rest | 0x80);
        }
        writeByte(rest);
    }

    void writeString(byte[] source, int from, int to) {
        writeLength(to - from);
        reserve(to - from);
        System.arraycopy(source, from, bytes, size, to - from);
        size += to - from;
    }

    void writeString(String text) {
        byte[] utf8 = text.getBytes(UTF_8);
        writeString(utf8, 0, utf8.length);
    }

    /** What has been written, with no copy. */
    ByteBuffer buffer() {
        return ByteBuffer.wrap(bytes, 0, size);
    }

    String hex() {
        return HexFormat.of().formatHex(bytes, 0, size);
    }

    HttpEntity entity() {
        return new ByteArrayEntity(bytes, 0, size, null);
    }

    /** Makes room for more bytes. It leaves some after a large value, so that the row's other values don't make it grow again. */
    void reserve(int more) {
        if (more > bytes.length - size) {
            bytes = Arrays.copyOf(bytes, Math.max(size + size / 2, size + more) + 4096);
        }
    }
}
