package dev.rowpost.tools.peers;

/** A real broker on a loopback port. Its port and data outlive a kill. */
public abstract class BrokerServer implements AutoCloseable {
    final int port;
    final ChildProgram host;

    BrokerServer(int port, ChildProgram host) {
        this.port = port;
        this.host = host;
    }

    /** Throws, or returns false, until the server takes requests. */
    abstract boolean isReady() throws Exception;

    /** For a sink, with any credentials. */
    public abstract String url();

    public int port() {
        return port;
    }

    /** Returns once the server takes requests. It does nothing if the server runs already. */
    public final void start() {
        host.startAndAwait(this::isReady);
    }

    /** Ends the server as a crash would, and starts it again when the result is closed. */
    public AutoCloseable kill() {
        host.kill();
        return this::start;
    }

    /** Ends the server as a crash would, and starts it again at once. */
    public void crash() {
        host.kill();
        start();
    }

    /** Suspends the server until the result is closed. */
    public AutoCloseable freeze() {
        host.freeze(true);
        return () -> host.freeze(false);
    }

    @Override
    public void close() {
        host.close();
    }
}
