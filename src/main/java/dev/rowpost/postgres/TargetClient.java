package dev.rowpost.postgres;

/** A sink that writes to a PostgreSQL server, and can share its connections with other such sinks. */
public interface TargetClient {
    PostgresUrl url();

    /** Where its connections come from: one of its own, until it is given another. */
    TargetServer server();

    void connectThrough(TargetServer server);
}
