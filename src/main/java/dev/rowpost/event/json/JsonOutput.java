package dev.rowpost.event.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Collects bytes for a stream in a buffer that its thread reuses. A small event reaches the stream in one write, and a
 * long run of bytes goes to it straight from the image.
 *
 * <p>Bytes written since {@link #mark()} stay in the buffer, which grows if it must, so that they can be discarded.
 */
public final class JsonOutput {
    private static final int CAPACITY = 32 * 1024;
    private static final OutputStream NOWHERE = OutputStream.nullOutputStream();

    // Holds a JDK type, so that a pooled thread doesn't pin an application's class loader.
    private static final ThreadLocal<byte[][]> SPARE = ThreadLocal.withInitial(() -> new byte[1][]);

    /** What is to be written. */
    @FunctionalInterface
    public interface Content {
        void write(JsonOutput out);
    }

    private final @Nullable OutputStream stream;
    private final boolean quotesBigNumbers;
    private final boolean isDryRun;
    private byte[] buffer;
    private int position;
    private int openMarks;

    private JsonOutput(@Nullable OutputStream stream, boolean quotesBigNumbers, boolean isDryRun, byte[] buffer) {
        this.stream = stream;
        this.quotesBigNumbers = quotesBigNumbers;
        this.isDryRun = isDryRun;
        this.buffer = buffer;
    }

    public static void toStream(OutputStream stream, boolean quoteBigNumbers, Content content) throws IOException {
        byte[][] spare = SPARE.get();
        byte[] buffer = borrow(spare);
        try {
            JsonOutput out = new JsonOutput(stream, quoteBigNumbers, false, buffer);
            content.write(out);
            stream.write(out.buffer, 0, out.position);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        } finally {
            spare[0] = buffer;
        }
    }

    public static String toText(boolean quoteBigNumbers, Content content) {
        byte[][] spare = SPARE.get();
        byte[] buffer = borrow(spare);
        try {
            JsonOutput out = new JsonOutput(null, quoteBigNumbers, false, buffer);
            content.write(out);
            return new String(out.buffer, 0, out.position, UTF_8);
        } finally {
            spare[0] = buffer;
        }
    }

    /** An output that keeps nothing, to learn whether a value too large to buffer can be written. */
    static JsonOutput dryRun() {
        return new JsonOutput(NOWHERE, false, true, new byte[1024]);
    }

    // The slot is empty meanwhile, because a stream may itself ask an event for its JSON.
    private static byte[] borrow(byte[][] spare) {
        byte[] buffer = spare[0];
        spare[0] = null;
        return buffer == null ? new byte[CAPACITY] : buffer;
    }

    boolean quotesBigNumbers() {
        return quotesBigNumbers;
    }

    boolean isDryRun() {
        return isDryRun;
    }

    /** Starts a part that can be discarded. Returns the position to give to {@link #release}. */
    int mark() {
        openMarks++;
        return position;
    }

    void release(int mark, boolean keep) {
        openMarks--;
        if (!keep) {
            position = mark;
        }
    }

    public void write(char ascii) {
        reserve(1);
        buffer[position++] = (byte) ascii;
    }

    public void write(byte[] bytes) {
        write(bytes, 0, bytes.length);
    }

    void write(byte[] bytes, int from, int to) {
        int length = to - from;
        if (length > buffer.length - position) {
            if (length >= buffer.length && drain()) {
                send(bytes, from, length);
                return;
            }
            makeRoom(length);
        }
        System.arraycopy(bytes, from, buffer, position, length);
        position += length;
    }

    public void writeNull() {
        write(JsonTokens.NULL);
    }

    public void writeNumber(long number) {
        if (number < 0) {
            write(Long.toString(number).getBytes(UTF_8));
            return;
        }
        // 1233 / 4096 is just under log10(2).
        int digits = ((Long.SIZE - Long.numberOfLeadingZeros(number)) * 1233) >>> 12;
        writeDigits(number, number >= Digits.POWERS[digits] ? digits + 1 : Math.max(1, digits));
    }

    /** Writes the last {@code count} digits of a number that isn't negative, with leading zeros. */
    void writeDigits(long number, int count) {
        reserve(count);
        Digits.put(number, buffer, position, position + count);
        position += count;
    }

    private void reserve(int length) {
        if (length > buffer.length - position) {
            makeRoom(length);
        }
    }

    private void makeRoom(int length) {
        if (!drain() || length > buffer.length) {
            // The extra room avoids copying a huge value again for the few bytes that follow it.
            long wanted = Math.max(2L * buffer.length, (long) position + length + CAPACITY);
            buffer = Arrays.copyOf(buffer, (int) Math.min(wanted, Integer.MAX_VALUE - 8));
        }
    }

    private boolean drain() {
        if (stream == null || openMarks > 0) {
            return false;
        }
        send(buffer, 0, position);
        position = 0;
        return true;
    }

    private void send(byte[] bytes, int from, int length) {
        try {
            // In pieces: a stream over a file or a channel copies each write whole into native memory.
            for (int sent = 0; stream != null && sent < length; sent += CAPACITY) {
                stream.write(bytes, from + sent, Math.min(CAPACITY, length - sent));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
