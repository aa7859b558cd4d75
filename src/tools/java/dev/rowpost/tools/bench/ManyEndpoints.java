package dev.rowpost.tools.bench;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;

/** One worker with 10,000 customers' endpoints, on default settings. Each customer is one key. */
final class ManyEndpoints {
    private static final int ENDPOINTS = 10_000;
    private static final int EVENTS = 40_000;
    private static final int LIVE_RATE = 500;

    /** The sink's default: eight times its concurrency. */
    private static final int IN_FLIGHT = 64;

    private static final Metric RATE = Metric.rate("10,000 endpoints that take 20 ms");
    private static final Metric MOST_IN_FLIGHT = Metric.cost("Most requests in flight", "requests");
    private static final Duration PATIENCE = Duration.ofMinutes(5);
    private static final String QUEUES = """
            queues: {q: {transform: {route: .payload.customer},
                         sink: {type: webhook, endpoints: true, allow_addresses: [127.0.0.1]}}}""";
    private static final String EMIT = "rowpost.emit('q', 'order.paid', 'c' || customer,"
            + " jsonb_build_object('customer', 'c' || customer, 'n', n, 'total', 12.5, 'note', repeat('x', 100)))";

    private ManyEndpoints() {}

    static void rate(Build build) throws Exception {
        Bench bench = build.bench();
        int events = bench.scaled(EVENTS);
        try (CustomerServer server = new CustomerServer()) {
            Database source = withEndpoints(build, "'" + server.url() + "/ok/'");
            try (Child worker = build.jar().startWorker(source, Child.freePort(), QUEUES)) {
                Contestant rowpost = new Contestant(build.name(), round -> {
                    server.reset();
                    source.run("SELECT count(" + EMIT + ") FROM generate_series(1, " + events + ") n, mod(n, "
                            + ENDPOINTS + ") customer");
                    Wait.until("every event has arrived", PATIENCE, () -> {
                        worker.requireAlive();
                        return server.arrivals().size() == events;
                    });
                    record(round, server);
                });
                Contestant bare = new Contestant("Bare client", round -> {
                    postAll(server, round.share(events));
                    record(round, server);
                });
                bench.compare(bench.hasPeers() ? List.of(rowpost, bare) : List.of(rowpost));
            }
            source.drop();
        }
    }

    /** The warm-up has only healthy endpoints, so the measurement includes finding out which are down. */
    static void latency(Build build) throws Exception {
        Bench bench = build.bench();
        int rate = bench.scaled(LIVE_RATE);
        String title = "The others at " + rate + " events a second, while 1,000 endpoints hang and 1,000 refuse";
        try (CustomerServer server = new CustomerServer()) {
            Database source = withEndpoints(
                    build,
                    "CASE c %% 10 WHEN 0 THEN '%1$s/hangs/' WHEN 1 THEN 'http://127.0.0.1:%2$d/' ELSE '%1$s/ok/' END"
                            .formatted(server.url(), Child.freePort()));
            try (Child worker = build.jar().startWorker(source, Child.freePort(), QUEUES)) {
                source.run("SELECT count(" + EMIT + ") FROM generate_series(0, " + (ENDPOINTS - 1)
                        + ") n, abs(n) customer WHERE n % 10 > 1");
                Wait.until(
                        "the warm-up's events arrive",
                        PATIENCE,
                        () -> server.arrivals().size() == ENDPOINTS * 8 / 10);
                server.reset();
                bench.once(new Contestant(build.name(), round -> {
                    double[] millis = healthyLatencies(source, server, rate, bench.duration(Duration.ofMinutes(2)));
                    worker.requireAlive();
                    round.record(Metric.cost(title + ", p99", "ms"), millis[(int) (millis.length * 0.99)]);
                    round.record(Metric.cost(title + ", median", "ms"), millis[millis.length / 2]);
                }));
                server.close(); // Or the worker would wait for the requests that hang.
            }
            source.drop();
        }
    }

    /** Takes an expression for the start of customer c's URL. */
    private static Database withEndpoints(Build build, String url) throws Exception {
        return build.migrated()
                .run("SELECT rowpost.create_queue('q')")
                .run("SELECT count(rowpost.set_endpoint('q', 'c' || c, " + url + " || c)) FROM generate_series(0, "
                        + (ENDPOINTS - 1) + ") c");
    }

    private static void record(Round round, CustomerServer server) {
        LongSummaryStatistics times =
                server.arrivals().values().stream().mapToLong(Long::longValue).summaryStatistics();
        round.record(RATE, times.getCount() * 1e9 / (times.getMax() - times.getMin()));
        round.record(MOST_IN_FLIGHT, server.mostInFlight());
    }

    /** Bodies like the worker's, ready in memory and unsigned. */
    private static void postAll(CustomerServer server, int events) throws Exception {
        List<byte[]> bodies =
                LongStream.range(0, events).mapToObj(server::bodyWith).toList();
        server.reset();
        AtomicInteger next = new AtomicInteger();
        ExecutorService threads = Executors.newFixedThreadPool(IN_FLIGHT);
        try (CloseableHttpClient client = HttpClients.createMinimal(PoolingHttpClientConnectionManagerBuilder.create()
                .setMaxConnPerRoute(IN_FLIGHT)
                .setMaxConnTotal(IN_FLIGHT)
                .build())) {
            Callable<Object> loop = () -> {
                for (int n = next.getAndIncrement(); n < events; n = next.getAndIncrement()) {
                    HttpPost post = new HttpPost(server.url() + "/ok/" + n % ENDPOINTS);
                    post.setEntity(new ByteArrayEntity(bodies.get(n), ContentType.APPLICATION_JSON));
                    client.execute(post, HttpResponse::getCode);
                }
                return next;
            };
            for (Future<Object> thread : threads.invokeAll(Collections.nCopies(IN_FLIGHT, loop))) {
                thread.get();
            }
        } finally {
            threads.shutdown();
        }
        Round.requireAll(events, server.arrivals().size());
    }

    /** From the time at which each write was due to its request, sorted. */
    private static double[] healthyLatencies(Database source, CustomerServer server, int rate, Duration time) {
        Map<Long, Long> due = new HashMap<>();
        try (Session writer = source.session().run("SET synchronous_commit = off")) {
            Random random = new Random(1);
            long start = System.nanoTime();
            for (long n = 0; n < time.toMillis() * rate / 1000; n++) {
                long dueAt = start + n * 1_000_000_000 / rate;
                Wait.nanos(dueAt - System.nanoTime());
                int customer = random.nextInt(ENDPOINTS);
                if (customer % 10 > 1) {
                    due.put(n, dueAt);
                }
                writer.run("SELECT " + EMIT + " FROM (VALUES (?, ?)) event (customer, n)", customer, n);
            }
        }
        Wait.until(
                "the healthy events arrive", PATIENCE, () -> server.arrivals().size() == due.size());
        return due.keySet().stream()
                .mapToDouble(n -> (server.arrivals().get(n) - due.get(n)) / 1e6)
                .sorted()
                .toArray();
    }
}
