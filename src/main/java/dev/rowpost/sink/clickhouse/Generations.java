package dev.rowpost.sink.clickhouse;

import dev.rowpost.api.SourceDatabase;
import dev.rowpost.api.TableName;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.sink.Failures;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/**
 * Gives the upper half of a row's version. Events' numbers rise only while the source keeps running: a restore, a failover or a
 * new installation issues them again. So a table in ClickHouse records which run of the source writes to each copy, and another
 * run takes a higher generation.
 *
 * <p>A writer reads the generation, then confirms its claim, and then writes. Whoever has its lanes after it reads the same
 * generation or a higher one. So a write that comes late never wins.
 */
final class Generations {
    private static final String TABLE = "_rowpost_generations";
    private static final int MAX_TRIES = 3;

    /** A restore changes the start time if it is of files, and an oid if it is of a dump. */
    private static final String RUN_OF_SOURCE = """
            SELECT pg_catalog.concat_ws(' ', extract(epoch FROM pg_catalog.pg_postmaster_start_time()), oid,
                'rowpost._event_id'::pg_catalog.regclass::pg_catalog.oid)
            FROM pg_catalog.pg_database WHERE datname = pg_catalog.current_database()""";

    private final Server server;

    Generations(Server server) {
        this.server = server;
    }

    static TableName tableFor(Copy copy) {
        return new TableName(copy.name().schema(), TABLE);
    }

    static String createTable(Copy copy) {
        return "CREATE TABLE IF NOT EXISTS " + Sql.name(tableFor(copy))
                + " (copy String, generation UInt64, source String) ENGINE = MergeTree ORDER BY (copy, generation) SETTINGS "
                + Ddl.DURABLE;
    }

    /** Ask it in the transaction that has the lanes. */
    static String runOf(SourceDatabase source) {
        return source.transact(connection ->
                        new SqlSession(connection).query(RUN_OF_SOURCE, List.of(), row -> row.getString(1)))
                .get(0);
    }

    /** The highest generation, after it has been made this run's alone. */
    long current(Copy copy, String run, Supplier<Duration> left) {
        for (int tries = 0; tries < MAX_TRIES; tries++) {
            List<List<String>> highest = server.texts(
                    List.of("generation", "min(source = " + Sql.literal(run) + ")"),
                    rowsOf(copy) + " GROUP BY generation ORDER BY generation DESC LIMIT 1",
                    left);
            if (!highest.isEmpty() && highest.get(0).get(1).equals("1")) {
                return Long.parseLong(highest.get(0).get(0));
            }
            raise(copy, run, left);
        }
        throw Failures.outage(
                "another source writes to " + copy.name() + " in ClickHouse", "Give each source a database of its own");
    }

    /** A generation that is above all that has been written. Only the holder of all lanes may take one for rows that have no event. */
    long next(Copy copy, String run, Supplier<Duration> left) {
        raise(copy, run, left);
        return current(copy, run, left);
    }

    /** The time matters only if this table has lost its rows while the copy has not. */
    private void raise(Copy copy, String run, Supplier<Duration> left) {
        server.execute(
                "INSERT INTO " + Sql.name(tableFor(copy)) + " (copy, generation, source) SELECT "
                        + Sql.literal(copy.name().table())
                        + ", greatest(max(generation) + 1, toUInt64(toUnixTimestamp64Milli(now64(3)))), "
                        + Sql.literal(run) + " " + rowsOf(copy),
                left);
    }

    private static String rowsOf(Copy copy) {
        return "FROM " + Sql.name(tableFor(copy)) + " WHERE copy = "
                + Sql.literal(copy.name().table());
    }
}
