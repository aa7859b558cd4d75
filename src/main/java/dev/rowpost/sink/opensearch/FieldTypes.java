package dev.rowpost.sink.opensearch;

import dev.rowpost.api.Column;
import dev.rowpost.api.Table;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Maps the columns that an index lacks by their types, so that no field's type depends on the row that came first. */
final class FieldTypes {
    private static final String OWN_TEMPLATE = "rowpost_numbers";
    private static final Map<String, ?> TEXT =
            Map.of("type", "text", "fields", Map.of("keyword", Map.of("type", "keyword", "ignore_above", 256)));
    private static final Pattern POINT_ON_EARTH =
            Pattern.compile(".*\\bgeo(graphy\\(PointZ?M?\\b|metry\\(PointZ?M?,4326\\)).*");

    private FieldTypes() {}

    /** What to add to an index's mappings. It is empty if they lack nothing, or if the user has a rule for new fields. */
    static Map<String, Object> additions(Table table, JsonNode mappings) {
        boolean usersRule = !mappings.path("dynamic").asString("true").equals("true")
                || mappings.path("dynamic_templates").valueStream().anyMatch(template -> !template.has(OWN_TEMPLATE));
        Map<String, Object> fields = new LinkedHashMap<>();
        for (Column column : table.columns()) {
            // A name with a dot stands for a path of objects.
            if (!usersRule
                    && !column.name().contains(".")
                    && !mappings.path("properties").has(column.name())) {
                of(column).ifPresent(field -> fields.put(column.name(), field));
            }
        }
        Map<String, Object> additions = new LinkedHashMap<>();
        if (!fields.isEmpty()) {
            additions.put("properties", fields);
        }
        if (mappings.isEmpty()) {
            // Inside JSON and composite values there are no types to go by, so each guess is the one that takes the
            // most.
            additions.put("date_detection", false);
            additions.put(
                    "dynamic_templates",
                    List.of(Map.of(
                            OWN_TEMPLATE, Map.of("match_mapping_type", "long", "mapping", Map.of("type", "double")))));
        }
        return additions;
    }

    /** An array is mapped as its elements. NaN, the infinities and BC dates stay in the document, but aren't indexed. */
    private static Optional<Map<String, ?>> of(Column column) {
        String type = column.baseSqlType().replaceAll("\\(.*\\)|\\[]", "");
        if (POINT_ON_EARTH.matcher(column.baseSqlType()).matches() && Documents.isGeometry(column)) {
            return Optional.of(lenient("geo_point"));
        }
        return Optional.ofNullable(
                switch (type) {
                    case "smallint", "integer", "bigint" -> Map.of("type", "long");
                    case "numeric", "real", "double precision" -> lenient("double");
                    case "boolean" -> Map.of("type", "boolean");
                    case "date", "timestamp with time zone", "timestamp without time zone" -> lenient("date");
                    case "json", "jsonb" -> null;
                    // A type with a schema may be a composite one, which is sent as an object.
                    default -> type.contains(".") ? null : TEXT;
                });
    }

    private static Map<String, ?> lenient(String type) {
        return Map.of("type", type, "ignore_malformed", true);
    }
}
