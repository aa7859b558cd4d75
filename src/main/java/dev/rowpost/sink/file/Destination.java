package dev.rowpost.sink.file;

import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;

/** Where lines go. Its {@code toString} names it for people. */
interface Destination {
    /** Fails if nothing could be appended now. It changes nothing. */
    void check() throws IOException;

    /** Waits until no one else is appending. */
    Turn takeTurn(Duration patience) throws IOException, InterruptedException;

    void close();

    /** One thread's right to append. Closing it without a commit takes back what it wrote, where that can be done. */
    interface Turn extends Closeable {
        void write(byte[] bytes, int length) throws IOException;

        /**
         * Ends the turn, and returns once its bytes are durable.
         *
         * @return false if the file was rotated away meanwhile, so that no reader may ever see them
         */
        boolean commit() throws IOException;
    }
}
