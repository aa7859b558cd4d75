package dev.rowpost.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.nio.file.Path;
import java.util.List;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Holds events to the published JSON Schema. */
public final class EventSchema {
    private static final JsonMapper UNLIMITED = new JsonMapper(JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(Integer.MAX_VALUE)
                    .maxNumberLength(Integer.MAX_VALUE)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build());
    private static final Schema SCHEMA = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
            .getSchema(UNLIMITED.readTree(Path.of("docs/event.schema.json")));

    private EventSchema() {}

    /** Asserts that the text is one valid event on one line, and returns it parsed. */
    public static JsonNode check(String line) {
        assertThat(line).doesNotContain("\n", "\r");
        JsonNode event = UNLIMITED.readTree(line);
        assertThat(violations(event))
                .as(line.substring(0, Math.min(500, line.length())).replace("%", "%%"))
                .isEmpty();
        return event;
    }

    public static List<String> violations(JsonNode event) {
        return SCHEMA.validate(event).stream().map(Object::toString).toList();
    }
}
