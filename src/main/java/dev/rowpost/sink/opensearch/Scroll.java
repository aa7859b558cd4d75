package dev.rowpost.sink.opensearch;

import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.sink.Failures;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One scan of an index as it was at the first page. Scrolling is the one way that both products have in common. */
final class Scroll implements AutoCloseable {
    static final Duration LIMIT = Duration.ofMinutes(2);

    private static final String KEEP_ALIVE = "10m";
    static final int PAGE = 2000;

    private final Cluster cluster;
    private final String index;
    private final List<String> fields;
    private @Nullable String id;

    Scroll(Cluster cluster, String index, List<String> fields) {
        this.cluster = cluster;
        this.index = index;
        this.fields = fields;
    }

    /** The next hits, and none at the end. */
    List<JsonNode> next() {
        JsonNode page;
        if (id == null) {
            refresh(cluster, index, LIMIT);
            Map<String, ?> search = Map.of("size", PAGE, "sort", List.of("_doc"), "_source", fields);
            page = cluster.call("POST", "/" + Cluster.segment(index) + "/_search?scroll=" + KEEP_ALIVE, search, LIMIT);
        } else {
            page = cluster.call("POST", "/_search/scroll", Map.of("scroll", KEEP_ALIVE, "scroll_id", id), LIMIT);
        }
        id = page.path("_scroll_id").asString();
        return hitsOf(page, index);
    }

    static List<JsonNode> hitsOf(JsonNode page, String index) {
        return requireComplete(page, index)
                .path("hits")
                .path("hits")
                .valueStream()
                .toList();
    }

    static void refresh(Cluster cluster, String index, Duration limit) {
        JsonNode shards = cluster.call("POST", "/" + Cluster.segment(index) + "/_refresh", null, limit)
                .path("_shards");
        if (shards.path("failed").asInt(0) > 0) {
            throw partial(index);
        }
    }

    /** A search answers 200 with the hits of whichever shards were there. */
    static JsonNode requireComplete(JsonNode answer, String index) {
        JsonNode shards = answer.path("_shards");
        if (answer.path("timed_out").asBoolean(false)
                || shards.path("successful").asInt(0) < shards.path("total").asInt(1)) {
            throw partial(index);
        }
        return answer;
    }

    static SinkUnavailableException partial(String index) {
        return Failures.outage("some shards of " + index + " didn't answer", "See the cluster's health");
    }

    @Override
    public void close() {
        try {
            if (id != null) {
                cluster.call("DELETE", "/_search/scroll", Map.of("scroll_id", id), Duration.ofSeconds(5));
            }
        } catch (SinkUnavailableException ignored) {
            // It expires by itself.
        }
    }
}
