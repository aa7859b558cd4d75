package dev.rowpost.sink.opensearch;

import java.time.Duration;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * What stands behind the name of an index or an alias.
 *
 * @param id it changes when the index is created again, or restored from a snapshot
 */
record IndexSettings(String id, int shards) {
    private static final String QUERY =
            "/_settings/index.uuid,index.history.uuid,index.number_of_shards?flat_settings=true";

    /** Empty if there is no such index. */
    static Optional<IndexSettings> read(Cluster cluster, String name, Duration limit) {
        JsonNode byIndex =
                cluster.call("GET", "/" + Cluster.segment(name) + QUERY, null, limit, "index_not_found_exception");
        if (byIndex.path("error").has("type")) {
            return Optional.empty();
        }
        JsonNode settings = byIndex.valueStream().findFirst().orElse(byIndex).path("settings");
        if (byIndex.size() != 1 || !settings.has("index.uuid")) {
            throw cluster.unexpectedReply();
        }
        // A restore over a closed index keeps its uuid.
        return Optional.of(new IndexSettings(
                settings.path("index.uuid").asString() + " "
                        + settings.path("index.history.uuid").asString(""),
                settings.path("index.number_of_shards").asInt(1)));
    }
}
