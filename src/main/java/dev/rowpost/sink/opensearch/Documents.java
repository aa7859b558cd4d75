package dev.rowpost.sink.opensearch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Column;
import dev.rowpost.api.Row;
import dev.rowpost.api.Table;
import dev.rowpost.sink.Failures;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.BufferUnderflowException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Turns a table's rows into documents: their JSON, with pgvector and PostGIS values in the forms that their fields take. */
final class Documents {
    static final Documents PLAIN = new Documents(Map.of());

    private static final Pattern VECTOR = Pattern.compile(".*\\.(vector|halfvec)(\\(\\d+\\))?");
    private static final Pattern GEOMETRY = Pattern.compile(".*\\.(geometry|geography)(\\(.*\\))?");

    private final Map<String, Function<String, JsonNode>> forms;

    private Documents(Map<String, Function<String, JsonNode>> forms) {
        this.forms = forms;
    }

    /** Whether the table's documents depend on the index's mappings. */
    static boolean needMappings(Table table) {
        return table.columns().stream().anyMatch(column -> isVector(column) || isGeometry(column));
    }

    static Documents of(Table table, JsonNode mappings) {
        Map<String, Function<String, JsonNode>> forms = new HashMap<>();
        for (Column column : table.columns()) {
            String field =
                    mappings.path("properties").path(column.name()).path("type").asString("");
            if (isVector(column) && field.matches("knn_vector|dense_vector|float|double|half_float")) {
                forms.put(column.name(), Cluster.JSON::readTree);
            } else if (isGeometry(column) && field.matches("(geo_|xy_)?point")) {
                forms.put(column.name(), Geometries::point);
            } else if (isGeometry(column) && field.matches("(geo_|xy_)?shape")) {
                forms.put(column.name(), Geometries::shape);
            }
        }
        return new Documents(forms);
    }

    static boolean isGeometry(Column column) {
        return GEOMETRY.matcher(column.baseSqlType()).matches();
    }

    private static boolean isVector(Column column) {
        return VECTOR.matcher(column.baseSqlType()).matches();
    }

    void write(Row row, OutputStream out) throws IOException {
        if (forms.isEmpty()) {
            row.writeJson(out);
        } else {
            out.write(json(row).getBytes(UTF_8));
        }
    }

    String json(Row row) {
        if (forms.isEmpty()) {
            return row.json();
        }
        ObjectNode document = (ObjectNode) Cluster.JSON.readTree(row.json());
        forms.forEach((name, form) -> {
            String text = row.get(name);
            try {
                if (text != null) {
                    document.set(name, form.apply(text));
                }
            } catch (IllegalArgumentException | BufferUnderflowException | JacksonException e) {
                throw Failures.rejected(
                        "a value of the column " + name + " that its field can't take",
                        "Correct the source row, or change the index's mapping",
                        "the value of column " + name + " has no form that its field takes");
            }
        });
        return Cluster.JSON.writeValueAsString(document);
    }
}
