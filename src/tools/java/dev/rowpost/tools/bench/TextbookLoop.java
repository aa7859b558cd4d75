package dev.rowpost.tools.bench;

import dev.rowpost.tools.Database;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The usual SKIP LOCKED queue, with a partial index and a thread a core. It reads each payload and sends it nowhere. */
final class TextbookLoop {
    static final String NAME = "Textbook loop, no sink";

    private TextbookLoop() {}

    /** Returns the events a second. */
    static double drain(Bench bench, Rows rows, int count) throws Exception {
        Database loaded = bench.shared(
                List.of(NAME, rows, count),
                Database.class,
                () -> bench.source()
                        .createDatabase()
                        .run("CREATE TABLE outbox AS SELECT id, 'pending' AS status, to_json(r) AS payload FROM (%s) r"
                                .formatted(rows.select("1", String.valueOf(count))))
                        .run("ALTER TABLE outbox ADD PRIMARY KEY (id)")
                        .run("CREATE INDEX ON outbox (id) WHERE status = 'pending'")
                        .run("VACUUM ANALYZE"));
        Database database = bench.copyOf(loaded);
        try (Clients workers = new Clients(database, Runtime.getRuntime().availableProcessors())) {
            long start = System.nanoTime();
            long done = workers.run(TextbookLoop::loop);
            double rate = done * 1e9 / (System.nanoTime() - start);
            Round.requireAll(count, done);
            return rate;
        } finally {
            database.drop();
        }
    }

    private static long loop(Connection connection) throws SQLException {
        connection.setAutoCommit(false);
        try (PreparedStatement claim = connection.prepareStatement(
                        "SELECT id, payload FROM outbox WHERE status = 'pending' ORDER BY id LIMIT 100 FOR UPDATE SKIP LOCKED");
                PreparedStatement mark =
                        connection.prepareStatement("UPDATE outbox SET status = 'processed' WHERE id = ANY (?)")) {
            long done = 0;
            while (true) {
                List<Long> ids = new ArrayList<>();
                try (ResultSet claimed = claim.executeQuery()) {
                    while (claimed.next()) {
                        ids.add(claimed.getLong(1));
                    }
                }
                if (ids.isEmpty()) {
                    return done;
                }
                mark.setObject(1, ids.stream().mapToLong(id -> id).toArray());
                done += mark.executeUpdate();
                connection.commit();
            }
        }
    }
}
