package dev.rowpost.tools.crash;

/** The real server of an {@link AddedSink}. */
interface SinkServer extends AutoCloseable {
    /** The sink's settings, in YAML. */
    String sink();

    /** SIGKILL, and then a new process on the same data. */
    void crash();

    /** SIGSTOP, until the result is closed. */
    AutoCloseable freeze();

    /** Records what a reader sees now. A server that keeps the whole history needs no reader. */
    default void look() {}

    @Override
    void close();
}
