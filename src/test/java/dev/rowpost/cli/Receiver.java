package dev.rowpost.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToIntFunction;

/** The far end of a webhook, which answers as a test tells it to. */
final class Receiver implements AutoCloseable {
    static final String SECRET = "whsec_aHVudGVyMi1odW50ZXIyLWh1bnRlcjItaHVudGVyMg==";

    final List<String> bodies = new CopyOnWriteArrayList<>();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private volatile ToIntFunction<String> status = body -> 204;

    Receiver() throws IOException {
        server.createContext("/", exchange -> {
            try (exchange) {
                String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
                bodies.add(body);
                int code = status.applyAsInt(body);
                // A rejection quotes the event, as real servers' do.
                byte[] reply = code == 400 ? body.getBytes(UTF_8) : new byte[0];
                exchange.sendResponseHeaders(code, reply.length == 0 ? -1 : reply.length);
                exchange.getResponseBody().write(reply);
            }
        });
        server.start();
    }

    String sink() {
        return "{type: webhook, url: 'http://127.0.0.1:" + server.getAddress().getPort() + "/', secret: '" + SECRET
                + "'}";
    }

    void answer(ToIntFunction<String> status) {
        this.status = status;
    }

    /** Answers 400 for the events of one product. */
    void reject(int id) {
        answer(body -> body.contains("\"key\":{\"id\":" + id + "}") ? 400 : 204);
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
