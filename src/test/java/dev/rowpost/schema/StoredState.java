package dev.rowpost.schema;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Scratch;
import dev.rowpost.tools.Server;
import dev.rowpost.worker.SteppedWorker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes the dump that {@link UpgradeTest} starts from, once for each released schema version. Its schema
 * {@code expected} keeps what the public views showed.
 */
final class StoredState {
    private static final List<String> VIEWS = List.of("events", "queues", "captures", "backfills", "links", "repairs");

    private StoredState() {}

    static Path dumpOf(int version) {
        return Path.of("src/test/resources/dev/rowpost/schema/dumps/version-" + version + ".sql");
    }

    /** Takes the bin folder of the oldest supported PostgreSQL, whose dump every later one can restore. */
    static void write(Path bin) throws IOException {
        try (Scratch scratch = new Scratch()) {
            Database db = new Server(scratch, bin).createDatabase();
            Migrator.migrate(db.dataSource());
            fill(db);
            Version2State.fill(db);
            Version3State.fill(db);
            db.run("SELECT rowpost._plan_cuts('paused', 1)");
            db.run("CREATE SCHEMA expected");
            VIEWS.forEach(view -> db.run(
                    "CREATE TABLE expected.%1$s AS SELECT to_jsonb(v) AS shown FROM rowpost.%1$s v".formatted(view)));

            Path dump = scratch.path("dump.sql");
            String program = bin.resolve("pg_dump").toString();
            new Child(List.of(program, "--inserts", "--no-owner", "-f", dump.toString(), db.url()), scratch.path("log"))
                    .succeed();
            // Without psql's own commands, any client can run it.
            Files.writeString(
                    dumpOf(SchemaVersion.CURRENT),
                    Files.readString(dump).replaceAll("(?m)^\\\\(un)?restrict .*\\R", ""));
        }
    }

    private static void fill(Database db) {
        db.run("""
                CREATE TABLE products (id int PRIMARY KEY, name text, price numeric, cost numeric, tags text[]);
                CREATE TABLE "Stock" (shop text NOT NULL, sku uuid NOT NULL, UNIQUE (shop, sku)) PARTITION BY HASH (shop);
                CREATE TABLE stock_all PARTITION OF "Stock" FOR VALUES WITH (MODULUS 1, REMAINDER 0);
                CREATE TABLE retired (id int PRIMARY KEY);
                SELECT rowpost.create_queue('main', lanes => 4, keep_processed => '100 years');
                SELECT rowpost.create_queue('paused', lanes => 2, keep_processed => '0');
                SELECT rowpost.grant_access('pg_monitor', 'monitor'), rowpost.grant_access('pg_monitor', 'emitter', 'main');
                SELECT rowpost.capture('main', 'products', except_columns => '{cost}', filter => 'price > 0');
                SELECT rowpost.capture('main', 'retired');
                SELECT rowpost.capture('paused', '"Stock"', key => '{shop,sku}', always => true);
                SELECT rowpost.pause('paused');
                INSERT INTO products SELECT n, '価格 ' || n, 1.50, 1, '{a,NULL}' FROM generate_series(1, 5) n;
                INSERT INTO "Stock" VALUES ('north', gen_random_uuid());
                SELECT rowpost.purge('paused');
                SELECT rowpost.backfill('main', 'products');""");
        deliver(db, "main", Sink.Kind.STREAM, Map.of());

        db.run("UPDATE products SET name = CASE id WHEN 1 THEN 'retry' ELSE 'reject' END WHERE id <= 4");
        db.run("UPDATE products SET price = 2.50 WHERE id = 2");
        deliver(db, "main", Sink.Kind.STREAM, Map.of());
        db.run(
                "SELECT rowpost.discard('main', array_agg(id)) FROM rowpost.events WHERE status = 'failed' AND key->>'id' = '3'");
        db.run("UPDATE products SET name = 'mended' WHERE id = 4");
        deliver(db, "main", Sink.Kind.COPY, Map.of());

        db.run("""
                UPDATE products SET price = 3 WHERE id = 5;
                ALTER TABLE products RENAME name TO title;
                DELETE FROM products WHERE id = 5;
                INSERT INTO retired VALUES (1);
                SELECT rowpost.uncapture('main', 'retired');
                SELECT rowpost.emit('main', 'greeting', 'hello', '{"big": 9007199254740993}');
                INSERT INTO "Stock" VALUES ('south', gen_random_uuid());
                SELECT rowpost.cancel_backfill(id) FROM rowpost.backfill('paused') id;
                SELECT rowpost._seal_segment(q, 'rowpost._pending_1_3') FROM rowpost._queue q WHERE name = 'main';
                SELECT rowpost.backfill('paused');
                CREATE TABLE no_key (word text);
                SELECT rowpost.capture('paused', 'no_key');
                INSERT INTO no_key VALUES ('twice'), ('twice');
                UPDATE no_key SET word = NULL;""");
    }

    /** Delivers a queue to a sink that does with a row what its name says. */
    static void deliver(Database db, String queue, Sink.Kind kind, Map<String, ?> moreSettings) {
        Sink sink = new Sink() {
            @Override
            public Kind kind() {
                return kind;
            }

            @Override
            public void deliver(Batch batch) {
                for (int i = 0; i < batch.events().size(); i++) {
                    batch.answer(
                            i,
                            switch (batch.events().get(i).after().get("name")) {
                                case "retry" -> Outcome.retry("try again");
                                case "reject" -> Outcome.rejected("never");
                                case "orphan" -> Outcome.awaitsRow("no parent");
                                default -> Outcome.DELIVERED;
                            });
                }
            }
        };
        Map<String, Object> settings = new HashMap<>(moreSettings);
        settings.put("retry", Map.of("initial_delay", "1h", "max_delay", "1h"));
        try (SteppedWorker worker = Workers.open(db.dataSource(), queue, sink, settings)) {
            worker.drain();
        }
    }
}
