package dev.rowpost.tools.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** All customers' endpoints, as paths of one server on loopback. Those under /ok answer after 20 ms, and the others never. */
final class CustomerServer implements AutoCloseable {
    private static final Pattern NUMBER = Pattern.compile("\"n\": ?(\\d+)");

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final Map<Long, Long> arrivals = new ConcurrentHashMap<>();
    private final AtomicInteger inFlight = new AtomicInteger();
    private final AtomicInteger mostInFlight = new AtomicInteger();
    private final HttpServer server;
    private volatile byte[] lastBody = {};

    CustomerServer() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1000);
        server.createContext("/ok", this::answerLater);
        server.createContext("/hangs", exchange -> exchange.getRequestBody().readAllBytes());
        server.start();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // An event with no answer comes again.
    private void answerLater(HttpExchange exchange) throws IOException {
        lastBody = exchange.getRequestBody().readAllBytes();
        Matcher number = NUMBER.matcher(new String(lastBody, UTF_8));
        if (number.find()) {
            arrivals.putIfAbsent(Long.valueOf(number.group(1)), System.nanoTime());
        }
        mostInFlight.accumulateAndGet(inFlight.incrementAndGet(), Math::max);
        timer.schedule(
                () -> {
                    inFlight.decrementAndGet();
                    try (exchange) {
                        exchange.sendResponseHeaders(204, -1);
                    }
                    return exchange;
                },
                20,
                TimeUnit.MILLISECONDS);
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    /** When each event first arrived, by its payload's member n. */
    Map<Long, Long> arrivals() {
        return arrivals;
    }

    int mostInFlight() {
        return mostInFlight.get();
    }

    /** The last event, with another number. */
    byte[] bodyWith(long number) {
        return NUMBER.matcher(new String(lastBody, UTF_8))
                .replaceFirst("\"n\":" + number)
                .getBytes(UTF_8);
    }

    void reset() {
        arrivals.clear();
        mostInFlight.set(0);
    }

    @Override
    public void close() {
        server.stop(0);
        timer.shutdownNow();
    }
}
