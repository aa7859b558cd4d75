package dev.rowpost.values;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.rowpost.testing.EventSchema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class EnvelopeTest {
    @AutoClose
    private final Feed feed;

    EnvelopeTest(@TempDir Path folder) {
        feed = new Feed(folder);
    }

    @Test
    void agreesWithTheEventsView() throws IOException {
        feed.table("b text, a bigint, PRIMARY KEY (a, b)").source.run("INSERT INTO t VALUES ('x', 7)");
        JsonNode event = EventSchema.check(feed.deliver().lines("plain").get(0));
        Instant at = Instant.parse(event.get("captured_at").asString());
        String same =
                "SELECT count(*) FROM rowpost.events WHERE queue = 'plain' AND id = ? AND txid = ? AND captured_at = ?::timestamptz";
        long txId = event.at("/source/txId").asLong();

        assertThat(feed.source.number(same, event.get("seq").asLong(), txId, at.toString()))
                .isOne();
        assertThat(event.propertyNames())
                .containsExactly("id", "seq", "op", "key", "before", "after", "source", "ts_ms", "captured_at");
        assertThat(event.get("ts_ms").asLong()).isEqualTo(at.toEpochMilli());
        assertThat(event.get("source"))
                .hasToString(
                        "{\"connector\":\"rowpost\",\"name\":\"plain\",\"db\":\"%s\",\"schema\":\"public\",\"table\":\"t\",\"txId\":%d,\"ts_ms\":%d}"
                                .formatted(feed.source.name(), txId, at.toEpochMilli()));
        assertThat(feed.changes()).containsExactly("'c','key':{'a':7,'b':'x'},'before':null,'after':{'b':'x','a':7}");
        assertThat(feed.lines("quoted").get(0)).contains("\"key\":{\"a\":\"7\",\"b\":\"x\"}");
    }

    @Test
    void anEmittedEventHasATypeAStringKeyAndAPayload() throws IOException {
        feed.source.run(
                "SELECT rowpost.emit('plain', 'order.paid', '7', '{\"sum\": 1.50}'), rowpost.emit('plain', 'ping', '', NULL)");
        assertThat(feed.deliver().changes())
                .containsExactly(
                        "'m','type':'order.paid','key':'7','payload':{'sum':1.50},'before':null,'after':null",
                        "'m','type':'ping','key':'','payload':null,'before':null,'after':null");
    }

    @Test
    void namesAreEscaped() throws IOException {
        feed.table("\"a\"\"\\\n列\" int PRIMARY KEY").source.run("ALTER TABLE t RENAME TO \"T\"\".\t\"");
        feed.source.run("INSERT INTO \"T\"\".\t\" VALUES (1)");
        JsonNode event = EventSchema.check(feed.deliver().lines("plain").get(0));
        assertThat(event.get("after").propertyNames()).containsExactly("a\"\\\n列");
        assertThat(event.at("/source/table").asString()).isEqualTo("T\".\t");
    }

    @Test
    void aVirtualColumnIsLeftOutAndAStoredOneIsSent() throws IOException {
        assumeTrue(feed.source.version() >= 18, "virtual columns came with PostgreSQL 18");
        feed.table(
                "id int PRIMARY KEY, v int GENERATED ALWAYS AS (id + 1) VIRTUAL, s int GENERATED ALWAYS AS (id + 2) STORED");
        feed.source.run("INSERT INTO t VALUES (1)").run("SELECT rowpost.backfill('plain')");
        assertThat(feed.deliver().changes()).hasSize(2).allMatch(change -> change.endsWith("'after':{'id':1,'s':3}"));
    }

    @Test
    void theSchemaTakesTheManualsExamplesAndNoneThatLacksAMember() throws IOException {
        List<JsonNode> examples = Pattern.compile("```json\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("docs/events.md")))
                .results()
                .map(block -> EventSchema.check(block.group(1).replace("\n", "")))
                .toList();
        assertThat(examples).map(example -> example.get("op").asString()).containsExactly("u", "m");
        for (JsonNode example : examples) {
            for (String member : example.propertyNames()) {
                assertThat(EventSchema.violations(((ObjectNode) example.deepCopy()).without(member)))
                        .as(member)
                        .isNotEmpty();
            }
            assertThat(EventSchema.violations(((ObjectNode) example.deepCopy()).put("op", "d")))
                    .isNotEmpty();
        }
    }
}
