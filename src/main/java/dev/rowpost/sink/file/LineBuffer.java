package dev.rowpost.sink.file;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One batch's lines. They are collected before the destination is locked, so that threads encode in parallel. A batch
 * that outgrows the buffer takes the lock early and streams its lines. The buffer can be reused after a close.
 */
final class LineBuffer extends OutputStream {
    private static final int MAX_BYTES = 8 << 20;

    private final Destination destination;
    private Supplier<Duration> timeLeft = () -> Duration.ZERO;
    private byte[] bytes = new byte[64 << 10];
    private int length;
    private Destination.@Nullable Appender appender;

    LineBuffer(Destination destination) {
        this.destination = destination;
    }

    void begin(Supplier<Duration> timeLeft) {
        this.timeLeft = timeLeft;
        length = 0;
    }

    @Override
    public void write(int value) throws IOException {
        makeRoom();
        bytes[length++] = (byte) value;
    }

    @Override
    public void write(byte[] source, int offset, int count) throws IOException {
        for (int done = 0; done < count; ) {
            makeRoom();
            int step = Math.min(count - done, bytes.length - length);
            System.arraycopy(source, offset + done, bytes, length, step);
            length += step;
            done += step;
        }
    }

    /** See {@link Destination.Appender#commit()}. */
    boolean commit() throws IOException {
        return drain().commit();
    }

    @Override
    public void close() throws IOException {
        // The supplier would keep its batch's events in memory.
        timeLeft = () -> Duration.ZERO;
        Destination.Appender ending = appender;
        appender = null;
        if (ending != null) {
            ending.close();
        }
    }

    private void makeRoom() throws IOException {
        if (length == MAX_BYTES) {
            drain();
        } else if (length == bytes.length) {
            bytes = Arrays.copyOf(bytes, length * 2);
        }
    }

    private Destination.Appender drain() throws IOException {
        if (appender == null) {
            try {
                appender = destination.lock(timeLeft.get().dividedBy(2));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("interrupted");
            }
        }
        appender.write(bytes, length);
        length = 0;
        return appender;
    }
}
