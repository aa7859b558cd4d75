package dev.rowpost.sink.broker;

/** One connection to a broker, which one thread uses at a time. */
public interface BrokerConnection {
    /** Whether it can take more work. This doesn't ask the broker. */
    boolean isOpen();

    /** Cuts the connection from any thread, without blocking. A call that waits on it then throws an IOException. */
    void abort();

    /** Ends a connection that is idle. */
    default void close() {
        abort();
    }
}
