package dev.rowpost.tools.crash;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.rowpost.tools.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import tools.jackson.core.JacksonException;

/** The webhook. It keeps what it accepts, in order. A worker posts to the path that is its number. */
final class Receiver implements AutoCloseable {
    /** Longer than the workers' timeout. */
    private static final long TOO_LONG_MILLIS = 1500;

    /** Until {@link #mendBadKeys}, this key always gets a 502. */
    static final int FAILING_KEY = Schema.ORDERS;

    /** Until then, requests for this key hang. */
    static final int HANGING_KEY = Schema.ORDERS - 1;

    enum Mood {
        WELL,
        /** Answers 503, or drops the connection. */
        DOWN,
        SLOW,
        /** Accepts the event, and answers after the worker has given up. */
        HANGING,
        /** Refuses some keys with 422 or 500. */
        REFUSING,
        /** Says who asks, and neither accepts nor answers. */
        TRAPPING
    }

    record Request(int worker, String eventId, long nanos) {}

    private final HttpServer server =
            HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 200);
    private final ExecutorService handlers = Executors.newCachedThreadPool();
    private final List<Delivery> history = Collections.synchronizedList(new ArrayList<>());
    private final BlockingQueue<Request> trapped = new LinkedBlockingQueue<>();
    private final AtomicInteger disturbed = new AtomicInteger();
    private final Verdict verdict;
    private volatile Mood mood = Mood.WELL;
    private volatile boolean badKeys = true;

    Receiver(Verdict verdict) throws IOException {
        this.verdict = verdict;
        server.setExecutor(handlers);
        server.createContext("/", exchange -> {
            try (exchange) {
                handle(exchange);
            }
        });
        server.start();
    }

    String url(int worker) {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/" + worker;
    }

    void become(Mood next) {
        mood = next;
    }

    void mendBadKeys() {
        badKeys = false;
    }

    BlockingQueue<Request> trapped() {
        return trapped;
    }

    /** How many requests a mood has failed or delayed. Those of the two bad keys aren't counted. */
    int disturbed() {
        return disturbed.get();
    }

    int accepted() {
        return history.size();
    }

    List<Delivery> history() {
        return List.copyOf(history);
    }

    private void handle(HttpExchange exchange) throws IOException {
        String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        Delivery delivery;
        try {
            delivery = Delivery.parse(body);
        } catch (JacksonException e) {
            verdict.add(Verdict.Breach.UNREADABLE, body);
            exchange.sendResponseHeaders(400, -1);
            return;
        }
        Mood now = mood;
        boolean even = delivery.version() % 2 == 0;
        if (badKeys && delivery.key() == FAILING_KEY) {
            exchange.sendResponseHeaders(502, -1);
        } else if (badKeys && delivery.key() == HANGING_KEY) {
            Wait.millis(TOO_LONG_MILLIS);
        } else if (now == Mood.TRAPPING) {
            int worker = Integer.parseInt(exchange.getRequestURI().getPath().substring(1));
            trapped.add(new Request(worker, delivery.id(), System.nanoTime()));
            Wait.millis(TOO_LONG_MILLIS);
        } else if (now == Mood.DOWN) {
            disturbed.incrementAndGet();
            if (even) {
                exchange.sendResponseHeaders(503, -1);
            }
        } else if (now == Mood.REFUSING && delivery.key() % 7 == 0) {
            disturbed.incrementAndGet();
            exchange.sendResponseHeaders(even ? 422 : 500, -1);
        } else {
            disturbed.addAndGet(now == Mood.SLOW || now == Mood.HANGING ? 1 : 0);
            Wait.millis(now == Mood.SLOW ? 300 : 0);
            history.add(delivery);
            Wait.millis(now == Mood.HANGING ? TOO_LONG_MILLIS : 0);
            exchange.sendResponseHeaders(204, -1);
        }
    }

    @Override
    public void close() {
        server.stop(0);
        handlers.shutdown();
    }
}
