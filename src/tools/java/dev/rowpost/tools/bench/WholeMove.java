package dev.rowpost.tools.bench;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import dev.rowpost.tools.peers.Installed;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** {@code rowpost move} of a database that nobody writes to, beside {@code pgcopydb clone}. */
final class WholeMove {
    /** With this many orders the database takes 2 GB, with its indexes. */
    private static final int ORDERS = 2_000_000;

    private static final Duration LIMIT = Duration.ofHours(1);
    private static final Metric LOADED =
            Metric.cost("From the command's start until rows, indexes and keys are there", "s");
    private static final Metric VERIFIED = Metric.cost("Until every row is verified too", "s");
    private static final Metric SIZE = Metric.cost("The source's size", "MB");

    private static final String SCHEMA = """
            CREATE TABLE customers AS SELECT n::int8 AS id, 'c' || md5(n::text) || '@example.com' AS email, 'Customer ' || n AS name,
                jsonb_build_object('street', md5('s' || n), 'city', 'City ' || n %% 5000, 'zip', n %% 99999) AS address
            FROM generate_series(1, %1$d / 4 + 1) n;
            CREATE TABLE orders AS SELECT n::int8 AS id, 1 + n::int8 * 7919 %% (%1$d / 4 + 1) AS customer, (ARRAY['new', 'paid', 'sent'])[1 + n %% 3] AS status,
                timestamptz '2024-01-01' + n * interval '9 s' AS placed_at, (n %% 90000 / 100.0)::numeric(12, 2) AS total,
                md5(n::text)::uuid AS token, repeat(md5('n' || n), 4) AS note
            FROM generate_series(1, %1$d) n;
            CREATE TABLE order_lines AS SELECT 1 + n::int8 / 2 AS order_id, n %% 2 AS line, (n::int8 * 31 %% 50000)::int AS product, 1 + n %% 5 AS quantity,
                (n %% 9000 / 100.0)::numeric(12, 2) AS price, repeat(md5('l' || n), 2) AS label
            FROM generate_series(0, 2 * %1$d - 1) n;
            CREATE TABLE invoices AS SELECT n::int8 AS id, n::int8 AS order_id, repeat(md5('i' || n), 45) AS body
            FROM generate_series(1, %1$d / 8 + 1) n;
            ALTER TABLE customers ADD PRIMARY KEY (id), ADD UNIQUE (email);
            ALTER TABLE orders ADD PRIMARY KEY (id), ADD FOREIGN KEY (customer) REFERENCES customers;
            ALTER TABLE order_lines ADD PRIMARY KEY (order_id, line), ADD FOREIGN KEY (order_id) REFERENCES orders;
            ALTER TABLE invoices ADD PRIMARY KEY (id), ADD FOREIGN KEY (order_id) REFERENCES orders;
            CREATE INDEX ON customers (lower(name));
            CREATE INDEX ON orders (customer);
            CREATE INDEX ON orders (status, placed_at);
            CREATE UNIQUE INDEX ON orders (token);
            CREATE INDEX ON order_lines (product);
            CREATE INDEX ON invoices (order_id)""";
    private static final String CONTENT = """
            SELECT concat_ws(' ', (SELECT count(*) FROM customers), (SELECT count(*) FROM orders), (SELECT count(*) FROM order_lines),
                (SELECT count(*) FROM invoices), (SELECT count(*) FROM pg_indexes WHERE schemaname = 'public'),
                (SELECT count(*) FROM pg_constraint WHERE contype = 'f' AND convalidated AND connamespace = 'public'::regnamespace))""";

    private WholeMove() {}

    static void run(Bench bench) throws Exception {
        int version = (int) bench.source().postgres().number("SHOW server_version_num") / 10_000;
        Path programs = Installed.findPostgres(version, version, "pg_dump", "pg_restore", "psql")
                .orElseThrow(() ->
                        new IllegalStateException("Put the client programs of PostgreSQL " + version + " on the PATH"));
        if (Installed.version(Path.of("pgcopydb")).isEmpty()) {
            bench.skip("pgcopydb", "it is not installed");
        } else if (version > 15
                && !Installed.version(Path.of("pgcopydb")).get().isAtLeast(new Installed.Version(0, 11))) {
            bench.skip("pgcopydb", "version 0.10 takes PostgreSQL up to 15; give such a server with --postgres");
        }
        bench.compare(build -> round -> move(build, round), new Contestant("pgcopydb", round -> {
            Database source = source(bench, round);
            Database target = bench.emptyDatabase();
            long start = System.nanoTime();
            bench.scratch()
                    .launch(
                            List.of(
                                    "env",
                                    "PATH=" + programs + File.pathSeparator + System.getenv("PATH"),
                                    "pgcopydb",
                                    "clone",
                                    "--source=" + source.url(),
                                    "--target=" + target.url(),
                                    "--dir=" + bench.scratch().path("pgcopydb")),
                            bench.scratch().path("pgcopydb.log"))
                    .succeed();
            double seconds = secondsSince(start);
            requireSame(source, target);
            round.record(LOADED, seconds);
            target.drop();
        }));
    }

    private static void move(Build build, Round round) throws Exception {
        Database source = source(build.bench(), round);
        Database target = build.bench().emptyDatabase();
        Path config = build.jar().config(source, "");
        long start = System.nanoTime();
        try (Child move = build.jar().start(config, "move", "--to", target.url());
                Session watch = target.session()) {
            awaitState(move, watch, "verifying|following");
            double loaded = secondsSince(start);
            awaitState(move, watch, "following");
            double verified = secondsSince(start);
            requireSame(source, target);
            round.record(LOADED, loaded);
            round.record(VERIFIED, verified);
            round.record(SIZE, source.number("SELECT pg_database_size(current_database())") / 1e6);
            move.stop();
        }
        build.jar().time(config, "uninstall", "--to", target.url());
        target.drop();
    }

    private static void awaitState(Child move, Session target, String states) {
        Wait.until("the move is " + states, LIMIT, () -> {
            move.requireAlive();
            Wait.millis(100);
            return target.number(
                                    "SELECT count(*) FROM pg_tables WHERE schemaname = 'rowpost_target' AND tablename = 'move'")
                            == 1
                    && target.text("SELECT state FROM rowpost_target.move").matches(states);
        });
    }

    private static Database source(Bench bench, Round round) throws Exception {
        int orders = round.share(bench.scaled(ORDERS));
        return bench.shared(
                        List.of("shop", orders),
                        Database.class,
                        () -> bench.source()
                                .createDatabase()
                                .run(SCHEMA.formatted(orders))
                                .run("VACUUM ANALYZE"))
                .run("CHECKPOINT");
    }

    private static void requireSame(Database source, Database target) {
        if (!source.text(CONTENT).equals(target.text(CONTENT))) {
            throw new IllegalStateException("The run doesn't count: the target lacks rows, indexes or foreign keys");
        }
    }

    private static double secondsSince(long start) {
        return (System.nanoTime() - start) / 1e9;
    }
}
