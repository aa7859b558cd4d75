package dev.rowpost.compatibility;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Receives events at {@code /WORKER}. Until {@link #acceptAll}, it does with a row what the row's {@code note} says. */
final class Webhook implements AutoCloseable {
    private static final JsonMapper JSON = new JsonMapper();

    record Request(String worker, JsonNode event) {
        String queue() {
            return event.at("/source/name").asString();
        }
    }

    private final Queue<Request> accepted = new ConcurrentLinkedQueue<>();
    private final Queue<Request> hanging = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<Integer> endOfHang = new CompletableFuture<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server =
            HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 200);
    private volatile boolean acceptsAll;

    Webhook() throws IOException {
        server.setExecutor(threads);
        server.createContext("/", this::answer);
        server.start();
    }

    String address() {
        return "127.0.0.1:" + server.getAddress().getPort();
    }

    /** The requests of a queue that were answered with 204, in order of arrival. */
    List<Request> accepted(String queue) {
        return accepted.stream()
                .filter(request -> request.queue().equals(queue))
                .toList();
    }

    long hanging(String queue) {
        return hanging.stream().filter(request -> request.queue().equals(queue)).count();
    }

    /** Fails the requests that hang. Later ones with the note {@code hang} are accepted. */
    void stopHanging() {
        endOfHang.complete(500);
    }

    void acceptAll() {
        acceptsAll = true;
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            Request request = new Request(
                    exchange.getRequestURI().getPath().substring(1),
                    JSON.readTree(exchange.getRequestBody().readAllBytes()));
            exchange.sendResponseHeaders(status(request), -1);
        }
    }

    private int status(Request request) {
        String note = acceptsAll ? "" : request.event().at("/after/note").asString("");
        if (note.equals("hang") && !endOfHang.isDone()) {
            hanging.add(request);
            return endOfHang.join();
        }
        return switch (note) {
            case "reject" -> 400;
            case "retry", "orphan" -> 500;
            default -> {
                accepted.add(request);
                yield 204;
            }
        };
    }

    @Override
    public void close() {
        stopHanging();
        server.stop(0);
        threads.shutdownNow();
    }
}
