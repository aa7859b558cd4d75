package dev.rowpost.tools.bench;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** Four clients drain a backlog in batches of 100: with {@code receive} and {@code ack}, and from a plain table that keeps no order. */
final class Consumers {
    private static final Metric RATE = Metric.rate("Received and acknowledged");
    private static final String PAYLOAD = "jsonb_build_object('n', n, 'note', repeat(md5(n::text), 5))";

    /** How to fill a queue with {@code %d} events, to take a batch as an id and a payload each, and to end those ids. */
    private record Queue(String fill, String take, String end) {}

    private static final Queue PLAIN = new Queue("""
            CREATE TABLE messages (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, reads int NOT NULL DEFAULT 0,
                queued_at timestamptz NOT NULL DEFAULT now(), visible_at timestamptz NOT NULL DEFAULT now(), payload jsonb);
            CREATE INDEX ON messages (visible_at);
            CREATE TABLE archive (LIKE messages, archived_at timestamptz NOT NULL DEFAULT now(), PRIMARY KEY (id));
            INSERT INTO messages (payload) SELECT %s FROM generate_series(1, %%d) n""".formatted(PAYLOAD), """
            UPDATE messages SET visible_at = clock_timestamp() + '30 s', reads = reads + 1
            WHERE id = ANY (ARRAY(SELECT id FROM messages WHERE visible_at <= clock_timestamp() ORDER BY id LIMIT 100 FOR UPDATE SKIP LOCKED))
            RETURNING id, payload""", """
            WITH done AS (DELETE FROM messages WHERE id = ANY (?::bigint[]) RETURNING *), kept AS (INSERT INTO archive SELECT * FROM done)
            SELECT count(*) FROM done""");

    private Consumers() {}

    static void run(Bench bench) throws Exception {
        Build build = bench.builds().get(0);
        Queue distinct = rowpost("n");
        String timers = """
                ; SELECT count(rowpost.emit('q', 'later', n::text, '{}', now() + '1 day')) FROM generate_series(1, %d) n""".formatted(bench.scaled(1_000_000));
        bench.compare(List.of(
                contestant(build.name(), build, distinct, "", false),
                contestant("Plain table", build, PLAIN, "", false),
                contestant("A million scheduled", build, distinct, timers, false),
                contestant("Old snapshot", build, distinct, "", true),
                contestant("1,000 keys", build, rowpost("(n %% 1000)"), "", false),
                contestant("1,000 keys, old snapshot", build, rowpost("(n %% 1000)"), "", true)));
    }

    private static Queue rowpost(String key) {
        return new Queue(
                "SELECT rowpost.create_queue('q'); SELECT count(rowpost.emit('q', 't', %s::text, %s)) FROM generate_series(1, %%d) n"
                        .formatted(key, PAYLOAD),
                "SELECT receipt, after FROM rowpost.receive('q')",
                "SELECT rowpost.ack('q', ?::text[])");
    }

    private static Contestant contestant(String name, Build build, Queue queue, String more, boolean oldSnapshot) {
        Bench bench = build.bench();
        return new Contestant(name, round -> {
            int events = round.share(bench.scaled(200_000));
            String fill = queue.fill().formatted(events) + (round.isWarmUp() ? "" : more);
            Database database = bench.copyOf(bench.shared(
                    fill, Database.class, () -> build.migrated().run(fill).run("VACUUM ANALYZE")));
            try (Session reader = database.session();
                    Clients clients = new Clients(database, 4)) {
                if (oldSnapshot) {
                    reader.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
                }
                AtomicLong left = new AtomicLong(events);
                CompletableFuture<Void> janitor = CompletableFuture.runAsync(() -> maintain(database, left));
                long began = System.nanoTime();
                long done = clients.run(connection -> drain(connection, queue, left));
                double seconds = (System.nanoTime() - began) / 1e9;
                janitor.join();
                Round.requireAll(events, done);
                round.record(RATE, events / seconds);
            }
            database.drop();
        });
    }

    private static void maintain(Database database, AtomicLong left) {
        try (Session session = database.session()) {
            while (!Wait.atMost(Duration.ofSeconds(5), () -> left.get() <= 0)) {
                session.run("CALL rowpost.maintain()");
            }
        }
    }

    private static long drain(Connection connection, Queue queue, AtomicLong left) throws SQLException {
        long done = 0;
        try (PreparedStatement take = connection.prepareStatement(queue.take());
                PreparedStatement end = connection.prepareStatement(queue.end())) {
            while (left.get() > 0) {
                List<String> ids = new ArrayList<>();
                try (ResultSet batch = take.executeQuery()) {
                    while (batch.next()) {
                        ids.add(batch.getString(1));
                    }
                }
                end.setString(1, "{" + String.join(",", ids) + "}");
                try (ResultSet ended = end.executeQuery()) {
                    ended.next();
                    done += ended.getLong(1);
                    left.addAndGet(-ended.getLong(1));
                }
            }
        }
        return done;
    }
}
