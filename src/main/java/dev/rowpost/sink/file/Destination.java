package dev.rowpost.sink.file;

import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;

/** Where lines go. Its {@code toString} names it for people. */
interface Destination {
    /** Fails if nothing could be appended now. It changes nothing. */
    void check() throws IOException;

    /** Waits until no one else is appending, and locks the destination. */
    Appender lock(Duration timeout) throws IOException, InterruptedException;

    void close();

    /** Appends under the lock. Closing it without a commit removes what it wrote, where that is possible. */
    interface Appender extends Closeable {
        void write(byte[] bytes, int length) throws IOException;

        /**
         * Releases the lock, and returns once the bytes are durable.
         *
         * @return false if the file was rotated away meanwhile, so that no reader may ever see them
         */
        boolean commit() throws IOException;
    }
}
