package dev.rowpost.tools.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.ToIntFunction;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A webhook on loopback. */
final class Receiver implements AutoCloseable {
    private static final JsonMapper JSON = new JsonMapper();

    private final ExecutorService handlers = Executors.newCachedThreadPool();
    private final HttpServer server;

    /** Takes a function from an event's {@code after} to the status of the answer. Several threads call it. */
    Receiver(ToIntFunction<JsonNode> answer) throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 100);
        server.setExecutor(handlers);
        server.createContext("/", exchange -> {
            try (exchange) {
                JsonNode row = rowOf(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
                exchange.sendResponseHeaders(answer.applyAsInt(row), -1);
            }
        });
        server.start();
    }

    static JsonNode rowOf(String event) {
        return JSON.readTree(event).path("after");
    }

    /** The sink's YAML, for a path without its first slash. */
    String sink(String path) {
        return "{type: webhook, url: 'http://127.0.0.1:" + server.getAddress().getPort() + "/" + path + "'}";
    }

    @Override
    public void close() {
        server.stop(0);
        handlers.shutdownNow();
    }
}
