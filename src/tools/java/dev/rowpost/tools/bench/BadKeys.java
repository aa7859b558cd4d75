package dev.rowpost.tools.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How long healthy events wait beside bad ones. */
final class BadKeys {
    private static final int RATE = 50;
    private static final int HANGING_KEYS = 3;
    private static final int HEALTHY_KEYS = 200;
    private static final Pattern CHANGE = Pattern.compile("\"after\":\\{\"id\":(\\d+),\"n\":(\\d+)");
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    private BadKeys() {}

    /** Requests for three keys hang until the webhook's timeout. One write in twenty goes to one of them. */
    static void hanging(Bench bench) throws Exception {
        String title = "Healthy keys at 50 events a second, while 3 keys hang";
        bench.compare(build -> round -> {
            double[] millis = healthyLatencies(build, round.share(bench.duration(Duration.ofSeconds(40))));
            round.record(Metric.cost(title + ", p99", "ms"), millis[(int) (millis.length * 0.99)]);
            round.record(Metric.cost(title + ", median", "ms"), millis[millis.length / 2]);
        });
    }

    /** A target's CHECK refuses every row of one table, and 100 rows of another follow them. */
    static void flood(Bench bench) throws Exception {
        int refused = bench.scaled(30_000);
        Metric metric = Metric.cost("100 rows of another table, behind " + Rows.count(refused) + " refused ones", "s");
        String tables = "CREATE TABLE refused (id int PRIMARY KEY); CREATE TABLE healthy (id int PRIMARY KEY)";
        bench.compare(build -> round -> {
            Database source = build.migrated()
                    .run(tables)
                    .run(
                            "SELECT rowpost.create_queue('q'), rowpost.capture('q', 'refused'), rowpost.capture('q', 'healthy')");
            Database copy = bench.emptyCopy().run(tables).run("ALTER TABLE refused ADD CHECK (id < 0)");
            try (Child worker = build.jar()
                            .startWorker(
                                    source,
                                    Child.freePort(),
                                    "queues: {q: {sink: " + Backlog.postgresSink(copy) + "}}");
                    Session target = copy.session()) {
                source.run("INSERT INTO refused SELECT generate_series(1, " + round.share(refused) + ")");
                long start = System.nanoTime();
                source.run("INSERT INTO healthy SELECT generate_series(1, 100)");
                Wait.until(
                        "the healthy rows arrive",
                        PATIENCE,
                        () -> target.number("SELECT count(*) FROM healthy") == 100);
                round.record(metric, (System.nanoTime() - start) / 1e9);
                worker.requireAlive();
            }
            source.drop();
            copy.drop();
        });
    }

    /** From each write's start to its request, sorted. */
    private static double[] healthyLatencies(Build build, Duration time) throws Exception {
        Map<Long, Long> written = new HashMap<>();
        Map<Long, Long> arrived = new ConcurrentHashMap<>();
        ExecutorService handlers = Executors.newCachedThreadPool();
        HttpServer receiver = startReceiver(handlers, arrived);
        Database source = build.migrated()
                .run("CREATE TABLE t (id int PRIMARY KEY, n bigint)")
                .run("SELECT rowpost.create_queue('q'), rowpost.capture('q', 't')");
        String queues = "queues: {q: {sink: {type: webhook, url: 'http://127.0.0.1:"
                + receiver.getAddress().getPort() + "/'}}}";
        try (Child worker = build.jar().startWorker(source, Child.freePort(), queues);
                Session writer = source.session()) {
            Random random = new Random(1);
            long start = System.nanoTime();
            for (long n = 0; n < time.toMillis() * RATE / 1000; n++) {
                Wait.nanos(start + n * 1_000_000_000 / RATE - System.nanoTime());
                int key = n % 20 == 19 ? random.nextInt(HANGING_KEYS) : HANGING_KEYS + random.nextInt(HEALTHY_KEYS);
                if (key >= HANGING_KEYS) {
                    written.put(n, System.nanoTime());
                }
                writer.run("INSERT INTO t VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET n = excluded.n", key, n);
            }
            Wait.until("the healthy events arrive", PATIENCE, () -> arrived.size() == written.size());
            worker.requireAlive();
        } finally {
            handlers.shutdownNow();
            receiver.stop(0);
        }
        source.drop();
        return written.keySet().stream()
                .mapToDouble(n -> (arrived.get(n) - written.get(n)) / 1e6)
                .sorted()
                .toArray();
    }

    private static HttpServer startReceiver(ExecutorService handlers, Map<Long, Long> arrived) throws IOException {
        HttpServer receiver = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 100);
        receiver.setExecutor(handlers);
        receiver.createContext("/", exchange -> {
            Matcher change = CHANGE.matcher(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            // An exchange that is left open never answers.
            if (change.find() && Integer.parseInt(change.group(1)) >= HANGING_KEYS) {
                arrived.putIfAbsent(Long.valueOf(change.group(2)), System.nanoTime());
                exchange.sendResponseHeaders(204, -1);
                exchange.close();
            }
        });
        receiver.start();
        return receiver;
    }
}
