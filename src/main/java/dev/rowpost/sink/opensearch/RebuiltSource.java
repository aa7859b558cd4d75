package dev.rowpost.sink.opensearch;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/**
 * The {@code _source} of an index with vector fields, since Elasticsearch 9.2. It has the vectors only on request, as
 * their fields store them, and every other fraction has passed through a {@code double}.
 */
final class RebuiltSource {
    /** Other products and versions refuse this parameter. */
    static final String WITH_VECTORS = "&_source_exclude_vectors=false";

    private static final String SETTING = "exclude_source_vectors";
    private static final Set<String> VECTORS = Set.of("dense_vector", "sparse_vector", "rank_vectors");

    /** For cosine similarity, a vector is stored divided by its length, and multiplied again when it is read. */
    private static final int DENSE_ULPS = 2;

    /** A sparse vector's weights are stored without their last 15 bits. */
    private static final int SPARSE_ULPS = 1 << 15;

    private final JsonNode mappings;

    private RebuiltSource(JsonNode mappings) {
        this.mappings = mappings;
    }

    /** Empty if the index returns its documents as they were sent, or the user may not ask. */
    static Optional<RebuiltSource> of(Cluster cluster, String index, Duration limit) {
        JsonNode mappings = get(cluster, index, "/_mapping", limit).findPath("mappings");
        // Asked for by its name in the path, the setting shows the default of an older index.
        boolean rebuilt = hasVector(mappings)
                && get(
                                cluster,
                                index,
                                "/_settings?include_defaults=true&filter_path=*.*.index.mapping." + SETTING,
                                limit)
                        .findPath(SETTING)
                        .asBoolean(false);
        return rebuilt ? Optional.of(new RebuiltSource(mappings)) : Optional.empty();
    }

    /** Whether this is what the index returns for a column's value. */
    boolean matches(String column, JsonNode sent, JsonNode returned) {
        return matches(mappings.path("properties").path(column), sent, returned);
    }

    private static boolean matches(JsonNode field, JsonNode sent, JsonNode returned) {
        if (sent.isArray() && returned.isArray()) {
            return sent.size() == returned.size()
                    && IntStream.range(0, sent.size()).allMatch(i -> matches(field, sent.get(i), returned.get(i)));
        }
        if (sent.isObject() && returned.isObject()) {
            return sent.propertyNames().containsAll(returned.propertyNames())
                    && sent.propertyNames().stream()
                            .allMatch(name -> matches(
                                    isVector(field)
                                            ? field
                                            : field.path("properties").path(name),
                                    sent.get(name),
                                    returned.path(name)));
        }
        if (sent.isNumber() && returned.isNumber()) {
            return matches(field, sent.decimalValue(), returned.decimalValue(), sent.isIntegralNumber());
        }
        return sent.equals(returned) || (isVector(field) && sent.isNull() && returned.isMissingNode());
    }

    private static boolean matches(JsonNode field, BigDecimal sent, BigDecimal returned, boolean whole) {
        if (!isVector(field)) {
            return whole ? sent.compareTo(returned) == 0 : sent.doubleValue() == returned.doubleValue();
        }
        float number = sent.floatValue();
        return Math.abs(number - returned.floatValue())
                <= Math.ulp(number) * (typeOf(field).equals("sparse_vector") ? SPARSE_ULPS : DENSE_ULPS);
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

    private static JsonNode get(Cluster cluster, String index, String action, Duration limit) {
        return cluster.call(
                "GET",
                "/" + Cluster.segment(index) + action,
                null,
                limit,
                "index_not_found_exception",
                "security_exception");
    }
}
