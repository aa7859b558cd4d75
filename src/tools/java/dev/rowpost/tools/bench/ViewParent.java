package dev.rowpost.tools.bench;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.ObjDoubleConsumer;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** How many events pile up when the parent of a view's documents changes faster than the sink takes them. */
final class ViewParent {
    private static final String TABLES = """
            CREATE TABLE brands (id int PRIMARY KEY, version int);
            CREATE TABLE products (id int PRIMARY KEY, brand_id int REFERENCES brands);
            CREATE INDEX ON products (brand_id);
            INSERT INTO brands VALUES (1, 0), (2, 0);
            INSERT INTO products SELECT n, 1 FROM generate_series(1, %d) n;
            CREATE VIEW docs AS SELECT p.id, b.version FROM products p JOIN brands b ON b.id = p.brand_id;
            SELECT rowpost.create_queue('q');
            SELECT rowpost.capture_view('q', 'docs', '{id}')""";

    private static final int PAUSE_MILLIS = 100;
    private static final int SAMPLES_AFTERWARDS = 20;

    private ViewParent() {}

    static void run(Bench bench) throws Exception {
        Tenfold.compare(bench, 10, "updates", ViewParent::measure);
    }

    private static void measure(Build build, int updates, ObjDoubleConsumer<Metric> costs) throws Exception {
        int documents = build.bench().scaled(900);
        Set<Integer> upToDate = ConcurrentHashMap.newKeySet();
        Consumer<JsonNode> take = row -> {
            if (row.path("version").asInt() == updates) {
                upToDate.add(row.path("id").asInt());
            }
        };
        try (Backlog backlog = new Backlog(build, build.migrated().run(TABLES.formatted(documents)))) {
            double peak = 0;
            try (Session session = backlog.database().session().run("VACUUM ANALYZE");
                    Receiver receiver = new Receiver(row -> {
                        Wait.millis(50);
                        take.accept(row);
                        return 204;
                    });
                    Child worker = build.jar()
                            .startWorker(
                                    backlog.database(),
                                    Child.freePort(),
                                    "queues: {q: {sink: " + receiver.sink("") + "}}")) {
                // One document of another parent warms the worker up.
                session.run("INSERT INTO products VALUES (0, 2)");
                Wait.until(
                        "the first document arrives", () -> session.number("SELECT pending FROM rowpost.queues") == 0);
                for (int step = 1; step <= updates + SAMPLES_AFTERWARDS; step++) {
                    if (step <= updates) {
                        session.run("UPDATE brands SET version = ? WHERE id = 1", step);
                    }
                    Wait.millis(PAUSE_MILLIS);
                    peak = Math.max(peak, (double) session.number("SELECT pending FROM rowpost.queues"));
                }
                worker.stop();
            }

            // The slow sink could take minutes for the rest.
            Path file = Files.createFile(build.bench().scratch().path("rest.jsonl"));
            build.jar().time(backlog.config(Backlog.fileSink(file)), "run", "--until-idle");
            try (Stream<String> lines = Files.lines(file)) {
                lines.map(Receiver::rowOf).forEach(take);
            }
            Round.requireAll(documents, upToDate.size());
            costs.accept(
                    Metric.cost("Most pending for a parent of " + Rows.count(documents) + " documents", "events"),
                    peak);
        }
    }
}
