package dev.rowpost.tools.bench;

import com.sun.net.httpserver.HttpServer;
import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Wait;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Whether more worker processes deliver more to a slow webhook. */
final class WebhookScaling {
    private static final Metric RATE = Metric.rate("Webhook that takes 20 ms, concurrency 4");

    private final Set<String> received = ConcurrentHashMap.newKeySet();
    private int written;

    private WebhookScaling() {}

    static void run(Build build) throws Exception {
        new WebhookScaling().measure(build);
    }

    private void measure(Build build) throws Exception {
        Bench bench = build.bench();
        HttpServer receiver = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 100);
        ExecutorService handlers = Executors.newCachedThreadPool();
        receiver.setExecutor(handlers);
        receiver.createContext("/", exchange -> {
            try (exchange) {
                exchange.getRequestBody().readAllBytes();
                Wait.millis(20);
                received.add(exchange.getRequestHeaders().getFirst("webhook-id"));
                exchange.sendResponseHeaders(204, -1);
            }
        });
        receiver.start();
        String queues = """
                queues: {q: {sink: {type: webhook, url: 'http://127.0.0.1:%d/', concurrency: 4,
                                    secret: whsec_YmVuY2htYXJrLW9ubHktbm90LWEtc2VjcmV0}}}""".formatted(receiver.getAddress().getPort());
        Database database = Backlog.captured(build);
        List<Child> workers = new ArrayList<>();
        try {
            for (int i = 0; i < 4; i++) {
                workers.add(build.jar().startWorker(database, Child.freePort(), queues));
            }
            deliver(bench, database, build.name() + ", 4 processes", bench.scaled(4000));
            workers.subList(1, 4).forEach(Child::stop);
            deliver(bench, database, build.name() + ", 1 process", bench.scaled(1000));
            workers.get(0).stop();
        } finally {
            receiver.stop(0);
            handlers.shutdown();
        }
        database.drop();
    }

    private void deliver(Bench bench, Database database, String name, int count) throws Exception {
        bench.measureAlone(new Contestant(name, round -> {
            long start = System.nanoTime();
            Rows.SMALL.load(database, written + 1, written + count);
            written += count;
            Wait.until("every event has arrived", Duration.ofMinutes(20), () -> received.size() == written);
            round.record(RATE, count * 1e9 / (System.nanoTime() - start));
        }));
    }
}
