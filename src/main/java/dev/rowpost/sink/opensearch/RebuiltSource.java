package dev.rowpost.sink.opensearch;

import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * The {@code _source} of an index with vector fields, since Elasticsearch 9.2. It has the vectors only on request, as
 * their fields store them, and every other fraction has passed through a {@code double}.
 */
final class RebuiltSource {
    /** Other products and versions refuse this parameter. */
    static final String WITH_VECTORS = "&_source_exclude_vectors=false";

    private static final String SETTING = "exclude_source_vectors";
    private static final Set<String> VECTORS = Set.of("dense_vector", "sparse_vector", "rank_vectors");
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    /** A sparse vector's weights are stored without their last 15 bits. */
    private static final int SPARSE_BITS = -1 << 15;

    private final JsonNode mappings;

    private RebuiltSource(JsonNode mappings) {
        this.mappings = mappings;
    }

    /** Empty if the index returns its documents as they were sent, or the user may not ask. */
    static Optional<RebuiltSource> of(Cluster cluster, String index) {
        JsonNode mappings = get(cluster, index, "/_mapping").findPath("mappings");
        // Asked for by its name in the path, the setting shows the default of an older index.
        boolean rebuilt = hasVector(mappings)
                && get(cluster, index, "/_settings?include_defaults=true&filter_path=*.*.index.mapping." + SETTING)
                        .findPath(SETTING)
                        .asBoolean(false);
        return rebuilt ? Optional.of(new RebuiltSource(mappings)) : Optional.empty();
    }

    /** A document with the digits that the index keeps. It gives the same for a document that was sent and one read. */
    JsonNode rounded(JsonNode document) {
        return rounded(document, mappings);
    }

    private static JsonNode rounded(JsonNode value, JsonNode field) {
        if (value.isArray()) {
            return NODES.arrayNode()
                    .addAll(value.valueStream()
                            .map(item -> rounded(item, field))
                            .toList());
        }
        if (value.isObject()) {
            ObjectNode members = NODES.objectNode();
            value.forEachEntry((name, member) -> {
                JsonNode inner =
                        isVector(field) ? field : field.path("properties").path(name);
                if (!(member.isNull() && isVector(inner))) {
                    members.set(name, rounded(member, inner));
                }
            });
            return members;
        }
        if (value.isNumber() && isVector(field)) {
            int bits = Float.floatToIntBits(value.decimalValue().floatValue());
            return NODES.numberNode(
                    Float.intBitsToFloat(typeOf(field).equals("sparse_vector") ? bits & SPARSE_BITS : bits));
        }
        return value.isFloatingPointNumber()
                ? NODES.numberNode(value.decimalValue().doubleValue())
                : value;
    }

    private static boolean hasVector(JsonNode field) {
        return isVector(field) || field.path("properties").valueStream().anyMatch(RebuiltSource::hasVector);
    }

    private static boolean isVector(JsonNode field) {
        return VECTORS.contains(typeOf(field));
    }

    private static String typeOf(JsonNode field) {
        return field.path("type").asString("");
    }

    private static JsonNode get(Cluster cluster, String index, String action) {
        return cluster.call(
                "GET",
                "/" + Cluster.segment(index) + action,
                null,
                Scroll.LIMIT,
                "index_not_found_exception",
                "security_exception");
    }
}
