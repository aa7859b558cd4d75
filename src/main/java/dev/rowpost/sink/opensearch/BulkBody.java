package dev.rowpost.sink.opensearch;

import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.entity.EntityTemplate;

/** A request's body in small pieces, so that a large document is neither copied as it grows nor when it is sent. */
final class BulkBody extends OutputStream {
    private static final int PIECE = 64 * 1024;

    private final List<byte[]> pieces = new ArrayList<>();
    private long size;

    long size() {
        return size;
    }

    /** Forgets what was written after the body had this size. */
    void truncate(long earlier) {
        size = earlier;
    }

    @Override
    public void write(int value) {
        piece()[(int) (size % PIECE)] = (byte) value;
        size++;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        for (int done = 0; done < length; ) {
            int at = (int) (size % PIECE);
            int part = Math.min(length - done, PIECE - at);
            System.arraycopy(bytes, offset + done, piece(), at, part);
            done += part;
            size += part;
        }
    }

    /** Whether the JSON that was written since the body had this size has more levels than these. */
    boolean nestsDeeper(long earlier, int levels) {
        if (size - earlier <= 2L * levels) {
            return false;
        }
        int depth = 0;
        boolean inString = false;
        for (long at = earlier; at < size && depth <= levels; at++) {
            switch (pieces.get((int) (at / PIECE))[(int) (at % PIECE)]) {
                case '\\' -> at++;
                case '"' -> inString = !inString;
                case '[', '{' -> depth += inString ? 0 : 1;
                case ']', '}' -> depth -= inString ? 0 : 1;
                default -> {}
            }
        }
        return depth > levels;
    }

    HttpEntity entity() {
        return new EntityTemplate(size, null, null, out -> {
            for (long at = 0; at < size; at += PIECE) {
                out.write(pieces.get((int) (at / PIECE)), 0, (int) Math.min(PIECE, size - at));
            }
        });
    }

    private byte[] piece() {
        int index = (int) (size / PIECE);
        if (index == pieces.size()) {
            pieces.add(new byte[PIECE]);
        }
        return pieces.get(index);
    }
}
