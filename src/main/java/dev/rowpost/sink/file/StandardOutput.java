package dev.rowpost.sink.file;

import java.io.FileDescriptor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** The process's standard output, which every queue that writes to it shares. What was written can't be removed. */
final class StandardOutput implements Destination {
    private static final ReentrantLock LOCK = new ReentrantLock();

    private final boolean redirectedToFile = Files.isRegularFile(Path.of("/dev/stdout"));

    @Override
    public void check() throws IOException {
        if (System.out.checkError()) {
            throw new IOException("its reader has gone, or its disk is full; restart the worker");
        }
    }

    @Override
    public Appender lock(Duration timeout) throws IOException, InterruptedException {
        if (!LOCK.tryLock(timeout.toNanos(), TimeUnit.NANOSECONDS)) {
            throw new IOException("its reader isn't reading");
        }
        return new Appender() {
            @Override
            public void write(byte[] bytes, int length) throws IOException {
                check();
                System.out.write(bytes, 0, length);
            }

            @Override
            public boolean commit() throws IOException {
                System.out.flush();
                check();
                if (redirectedToFile) {
                    FileDescriptor.out.sync();
                }
                return true;
            }

            @Override
            public void close() {
                LOCK.unlock();
            }
        };
    }

    @Override
    public void close() {}

    @Override
    public String toString() {
        return "standard output";
    }
}
