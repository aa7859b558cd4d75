package dev.rowpost.tools.bench;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.io.BufferedOutputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.postgresql.PGConnection;

/** How fast one renamed parent reaches every document of a view over four tables. */
final class ViewRebuilds {
    private static final String TABLES = """
            CREATE TABLE brands (id int PRIMARY KEY, name text);
            CREATE TABLE products (id int PRIMARY KEY, brand_id int, name text, price numeric, description text);
            CREATE TABLE tags (id int PRIMARY KEY, name text);
            CREATE TABLE product_tags (product_id int, tag_id int, PRIMARY KEY (product_id, tag_id));
            INSERT INTO brands VALUES (1, 'Acme'), (2, 'Other');
            INSERT INTO tags SELECT n, 'Tag ' || n FROM generate_series(0, 999) n;
            INSERT INTO products SELECT n, CASE WHEN n > %1$d THEN 2 ELSE 1 END, 'Product ' || n, n %% 1000 / 10.0, repeat(md5(n::text), 3)
            FROM generate_series(1, %1$d + %2$d) n;
            INSERT INTO product_tags SELECT id, (id + n * 37) %% 1000 FROM products, generate_series(1, 3) n ORDER BY 1;
            ALTER TABLE products ADD FOREIGN KEY (brand_id) REFERENCES brands;
            ALTER TABLE product_tags ADD FOREIGN KEY (product_id) REFERENCES products, ADD FOREIGN KEY (tag_id) REFERENCES tags;
            CREATE INDEX ON products (brand_id);
            CREATE INDEX ON product_tags (tag_id);
            CREATE VIEW docs AS
            SELECT p.id, p.name, p.price, p.description, b.name AS brand,
                (SELECT jsonb_agg(t.name ORDER BY t.id) FROM product_tags pt JOIN tags t ON t.id = pt.tag_id WHERE pt.product_id = p.id) AS tags
            FROM products p JOIN brands b ON b.id = p.brand_id;
            SELECT rowpost.create_queue('q');
            SELECT rowpost.capture_view('q', 'docs', '{id}')""";

    /** Products of another brand. They are changed one by one during the rebuild, and the last before it. */
    private static final int OTHERS = 2000;

    private static final Metric WAIT = Metric.cost("Another document's change during the rebuild, median", "ms");
    private static final Metric LONGEST_WAIT =
            Metric.cost("Another document's change during the rebuild, longest", "ms");

    private ViewRebuilds() {}

    static void run(Bench bench, int fullSize) throws Exception {
        int count = bench.scaled(fullSize);
        Build build = bench.builds().get(0);
        Metric time = Metric.cost("One renamed parent to " + Rows.count(count) + " documents in a file", "s");
        bench.compare(List.of(
                new Contestant(build.name(), round -> rebuild(build, round.share(count), round, time)),
                new Contestant(
                        "COPY of the view as JSON", round -> round.record(time, copy(build, round.share(count))))));
    }

    private static Database loaded(Build build, int count) throws Exception {
        return build.bench()
                .copyOf(build.bench()
                        .shared(
                                List.of("view", count),
                                Database.class,
                                () -> build.migrated()
                                        .run(TABLES.formatted(count, OTHERS))
                                        .run("VACUUM ANALYZE")));
    }

    /** The worker is a fresh process that has delivered one document. */
    private static void rebuild(Build build, int count, Round round, Metric time) throws Exception {
        Database database = loaded(build, count);
        try (Tail tail = new Tail(build.bench());
                Session session = database.session();
                Child worker = build.jar()
                        .startWorker(
                                database,
                                Child.freePort(),
                                "queues: {q: {sink: " + Backlog.fileSink(tail.file()) + "}}")) {
            session.run("UPDATE products SET price = price + 1 WHERE id = ?", count + OTHERS);
            tail.await(1, worker);
            long start = System.nanoTime();
            session.run("UPDATE brands SET name = 'Acme Ltd' WHERE id = 1");
            List<Long> committed = new ArrayList<>();
            do {
                Wait.millis(200);
                session.run("UPDATE products SET price = price + 1 WHERE id = ?", count + 1 + committed.size());
                committed.add(System.nanoTime());
            } while (tail.count() < count && committed.size() < OTHERS - 1);
            tail.await(count + 1 + committed.size(), worker);

            long end = IntStream.rangeClosed(1, count)
                    .mapToLong(tail::arrivalOf)
                    .max()
                    .orElseThrow();
            double[] waits = IntStream.range(0, committed.size())
                    .mapToDouble(i -> (tail.arrivalOf(count + 1 + i) - committed.get(i)) / 1e6)
                    .sorted()
                    .toArray();
            round.record(time, (end - start) / 1e9);
            round.record(WAIT, waits[waits.length / 2]);
            round.record(LONGEST_WAIT, waits[waits.length - 1]);
        }
        database.drop();
    }

    private static double copy(Build build, int count) throws Exception {
        Database database = loaded(build, count);
        Path file = build.bench().scratch().path("copy.jsonl");
        double seconds;
        // The planner's settings are those that a worker reads the view with. The defaults make this query slower.
        try (Session session = database.session().run("SET jit = off; SET random_page_cost = 1.1");
                OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
            long start = System.nanoTime();
            long rows = session.connection()
                    .unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyOut("COPY (SELECT to_json(docs) FROM docs WHERE brand = 'Acme') TO STDOUT", out);
            seconds = (System.nanoTime() - start) / 1e9;
            Round.requireAll(count, rows);
        }
        Files.delete(file);
        database.drop();
        return seconds;
    }
}
