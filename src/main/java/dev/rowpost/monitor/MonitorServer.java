package dev.rowpost.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.rowpost.api.ConfigurationException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import javax.sql.DataSource;

/** Serves a worker's health checks, metrics and console. Nothing here changes anything. */
public final class MonitorServer implements AutoCloseable {
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
            + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

    /** The JDK's server sets no limits of its own, and reads these once. Times are in seconds. */
    private static final Map<String, String> LIMITS = Map.of(
            "jdk.httpserver.maxConnections", "128",
            "sun.net.httpserver.maxReqTime", "10",
            "sun.net.httpserver.maxRspTime", "30");

    private final String host;
    private final HttpServer server;

    /** A thread for each request, so that a health check never waits behind a slow scrape or client. */
    private final ExecutorService threads = Executors.newCachedThreadPool();

    private final Map<String, Supplier<Response>> pages;

    private record Response(int status, String type, String body) {
        static Response plain(int status, String line) {
            return new Response(status, "text/plain", line + "\n");
        }
    }

    /**
     * Starts serving.
     *
     * @throws ConfigurationException if the address is taken, or isn't this machine's
     */
    public MonitorServer(InetSocketAddress address, DataSource source, Metrics metrics, WorkerState worker) {
        SnapshotCache views = new SnapshotCache(source, System::nanoTime);
        ConsoleData console = new ConsoleData(metrics, worker);
        metrics.watch(worker);
        pages = Map.of(
                "/health/live", () -> health(worker.isLive(), "live"),
                "/health/ready", () -> health(worker.isReady(), "ready"),
                "/metrics", () -> new Response(200, "text/plain; version=0.0.4", metrics.scrape(views.get())),
                "/console.json", () -> new Response(200, "application/json", Json.write(console.of(views.get()))),
                "/", () -> resource("console.html", "text/html"),
                "/console.css", () -> resource("console.css", "text/css"),
                "/console.js", () -> resource("console.js", "text/javascript"),
                "/trend.js", () -> resource("trend.js", "text/javascript"),
                "/icon.svg", () -> resource("icon.svg", "image/svg+xml"));
        host = address.getHostString();
        LIMITS.forEach(System.getProperties()::putIfAbsent);
        try {
            server = HttpServer.create(address, 0);
        } catch (IOException e) {
            throw new ConfigurationException("http.listen can't be bound to " + host + ":"
                    + address.getPort() + " (" + e.getMessage()
                    + "); give each worker on this machine a free port, on one of its addresses");
        }
        server.createContext("/", this::serve);
        server.setExecutor(threads);
        server.start();
    }

    /** The console's address, with the port that the system chose if 0 was asked for. */
    public String url() {
        return "http://" + (host.contains(":") ? "[" + host + "]" : host) + ":"
                + server.getAddress().getPort() + "/";
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            boolean head = exchange.getRequestMethod().equals("HEAD");
            Response response = head || exchange.getRequestMethod().equals("GET")
                    ? pages.getOrDefault(exchange.getRequestURI().getPath(), () -> Response.plain(404, "no such page"))
                            .get()
                    : Response.plain(405, "this server is read-only");
            Headers headers = exchange.getResponseHeaders();
            headers.set("Content-Type", response.type() + "; charset=utf-8");
            headers.set("Content-Security-Policy", POLICY);
            headers.set("X-Content-Type-Options", "nosniff");
            headers.set("Cache-Control", "no-store");
            headers.set("Allow", "GET, HEAD");
            byte[] body = response.body().getBytes(UTF_8);
            exchange.sendResponseHeaders(response.status(), head ? -1 : body.length);
            if (!head) {
                exchange.getResponseBody().write(body);
            }
        }
    }

    private static Response health(boolean healthy, String word) {
        return healthy ? Response.plain(200, word) : Response.plain(503, "not " + word);
    }

    private static Response resource(String name, String type) {
        try (InputStream in = Objects.requireNonNull(MonitorServer.class.getResourceAsStream(name), name)) {
            return new Response(200, type, new String(in.readAllBytes(), UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
