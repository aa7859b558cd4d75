package dev.rowpost.sink.opensearch;

import java.io.OutputStream;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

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

    BodyPublisher publisher() {
        List<byte[]> filled = new ArrayList<>(pieces.subList(0, (int) (size / PIECE)));
        if (size % PIECE > 0) {
            filled.add(Arrays.copyOf(piece(), (int) (size % PIECE)));
        }
        return BodyPublishers.fromPublisher(BodyPublishers.ofByteArrays(filled), size);
    }

    private byte[] piece() {
        int index = (int) (size / PIECE);
        if (index == pieces.size()) {
            pieces.add(new byte[PIECE]);
        }
        return pieces.get(index);
    }
}
