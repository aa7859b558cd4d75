package dev.rowpost.tools.peers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A real OpenSearch node or, with {@code -Drowpost.search=elasticsearch} or {@code elasticsearch8}, an Elasticsearch one. */
public final class SearchNode implements AutoCloseable {
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();
    private static final Map<String, String> IMAGES = Map.of(
            "opensearch",
            "opensearchproject/opensearch:2.19.6",
            "elasticsearch",
            "elasticsearch:7.17.28",
            "elasticsearch8",
            "elasticsearch:8.19.4");

    private static @Nullable SearchNode shared;

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final int port = Host.freePort();
    private final Host host;

    public SearchNode(Footprint footprint, Map<String, String> extraSettings) {
        String product = System.getProperty("rowpost.search", "opensearch");
        Map<String, String> settings = new HashMap<>(extraSettings);
        settings.put("discovery.type", "single-node");
        settings.put("http.port", String.valueOf(port));
        settings.put("cluster.routing.allocation.disk.threshold_enabled", "false");
        settings.put("action.destructive_requires_name", "false");
        if (Host.dockerIsWanted()) {
            settings.put("DISABLE_SECURITY_PLUGIN", "true");
            settings.put("DISABLE_INSTALL_DEMO_CONFIG", "true");
            settings.put("ES_JAVA_OPTS", "-Xms1g -Xmx1g");
            host = new Container(IMAGES.get(product), settings, port);
        } else {
            settings.put("path.home", ".");
            settings.put("network.host", "127.0.0.1");
            settings.put("transport.port", "0");
            // It counts garbage that a small heap hasn't collected yet.
            settings.put("indices.breaker.total.use_real_memory", "false");
            host = ChildProgram.jvm(product, footprint, settings);
        }
        start();
    }

    /** The one that a test run shares, running. It answers 429 to a bulk request over 3 MB, and 413 over 4 MB. */
    public static synchronized SearchNode shared() {
        if (shared == null) {
            shared = new SearchNode(
                    Footprint.SMALL, Map.of("indexing_pressure.memory.limit", "3mb", "http.max_content_length", "4mb"));
        } else if (!shared.host.isRunning()) {
            shared.start();
        }
        return shared;
    }

    public String url() {
        return "http://127.0.0.1:" + port;
    }

    /** Returns once every index can be written. */
    public void start() {
        host.startAndAwait(() -> !call("GET", "/_cluster/health?wait_for_status=yellow&timeout=1s", "")
                .path("timed_out")
                .asBoolean());
    }

    public void kill() {
        host.kill();
    }

    /** Suspends the server until the result is closed. */
    public AutoCloseable freeze() {
        host.freeze(true);
        return () -> host.freeze(false);
    }

    /** Sends a request, which must succeed. The body may be empty. */
    public JsonNode call(String method, String path, String body) {
        return JSON.readTree(text(method, path, body));
    }

    /** The same, with the answer as it came. */
    public String text(String method, String path, String body) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url() + path))
                .method(method, BodyPublishers.ofString(body))
                .header("Content-Type", "application/json")
                .timeout(Duration.ofMinutes(1))
                .build();
        try {
            HttpResponse<String> response = client.send(request, BodyHandlers.ofString());
            if (response.statusCode() >= 300) {
                throw new IllegalStateException(method + " " + path + ": " + response.body());
            }
            return response.body();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    /** How many documents match a query of the query DSL, after a refresh. */
    public long count(String index, String query) {
        call("POST", "/" + index + "/_refresh", "");
        return call("POST", "/" + index + "/_count", "{\"query\":" + query + "}")
                .path("count")
                .asLong();
    }

    @Override
    public void close() {
        host.close();
    }
}
