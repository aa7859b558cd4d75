package dev.rowpost.values;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Event;
import dev.rowpost.sink.handler.HandlerSink;
import dev.rowpost.testing.EventSchema;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ContextTest {
    private static final String TRACE = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated()
            .run("CREATE TABLE products (id int PRIMARY KEY, price numeric)")
            .run("SELECT rowpost.create_queue('q'), rowpost.capture('q', 'products')");

    private List<Event> deliver() {
        List<Event> events = new ArrayList<>();
        Workers.open(db, "q", new HandlerSink(events::add)).drain();
        events.sort(Comparator.comparingLong(Event::seq));
        events.forEach(event -> EventSchema.check(event.json()));
        return events;
    }

    private void emitWith(String context) {
        db.run("SELECT set_config('rowpost.context', ?, true), rowpost.emit('q', 't', 'k', '1')", context);
    }

    @Test
    void everyKindOfEventHasItFromTheSetToTheCommit() {
        db.run("""
                BEGIN;
                INSERT INTO products VALUES (1, 1);
                SET LOCAL rowpost.context = '{"actor": "ann"}';
                INSERT INTO products VALUES (2, 2);
                UPDATE products SET price = 3 WHERE id = 2;
                UPDATE products SET price = 3 WHERE id = 2;
                UPDATE products SET id = 4 WHERE id = 2;
                DELETE FROM products WHERE id = 4;
                SELECT rowpost.emit('q', 't', 'k', '1');
                TRUNCATE products;
                COMMIT""").run("INSERT INTO products VALUES (5, 5)");

        List<Event> events = deliver();

        String ann = "{\"actor\":\"ann\"}";
        assertThat(events).map(Event::context).containsExactly(null, ann, ann, ann, ann, ann, ann, ann, null);
        assertThat(events.get(0).json()).doesNotContain("context");
        assertThat(events.get(2).json())
                .contains("\"before\":{\"id\":2,\"price\":2},\"after\":{\"id\":2,\"price\":3}")
                .endsWith(",\"context\":" + ann + "}");
        assertThat(db.text("SELECT before, context ->> 'actor' FROM rowpost.events WHERE op = 'u'"))
                .isEqualTo("{\"id\": \"2\", \"price\": \"2\"}|ann");
    }

    @Test
    void itCountsTowardAnEventsSize() {
        String write = "INSERT INTO products VALUES (1, 1); TRUNCATE products";
        db.run(write).run("SET LOCAL rowpost.context = 'é12'; " + write);

        assertThat(db.lines("SELECT op, max(size) - min(size) FROM rowpost._pending_1 GROUP BY op"))
                .containsExactlyInAnyOrder("c|4", "d|4");
    }

    @Test
    void noTextFailsAWrite() {
        String deep = "[".repeat(4096) + "]".repeat(4096);
        List.of("ann \"B\"\n", "{\"a\":", "7", "é".repeat(4097), "\"\\u0000\"", deep)
                .forEach(this::emitWith);
        List<Event> events = new ArrayList<>();
        Workers.open(db, "q", new HandlerSink(events::add)).drain();

        assertThat(events)
                .map(Event::context)
                .containsExactly(
                        "\"ann \\\"B\\\"\\n\"", "\"{\\\"a\\\":\"", "7", "{\"truncated\":true}", "\"\\u0000\"", deep);
        assertThat(db.lines("SELECT jsonb_typeof(context) FROM rowpost.events ORDER BY id"))
                .containsExactly("string", "string", "number", "object", "string", "array");
    }

    @Test
    void onlyAValidTraceparentCounts() throws IOException {
        db.run("INSERT INTO products VALUES (7, 1)");
        db.run(Files.readString(Path.of("docs/events.md"))
                .split("```sql\n", -1)[1]
                .split("```", -1)[0]);
        for (String invalid : List.of(
                TRACE + "-x",
                TRACE + "\\r\\nx: y",
                "ff" + TRACE.substring(2),
                TRACE.toUpperCase(Locale.ROOT),
                TRACE.replace("00f067aa0ba902b7", "0".repeat(16)))) {
            emitWith("{\"traceparent\": \"" + invalid + "\"}");
        }
        emitWith("{\"inner\": {\"traceparent\": \"" + TRACE + "\"}}");
        emitWith("[\"traceparent\", \"" + TRACE + "\"]");

        assertThat(deliver())
                .hasSize(9)
                .filteredOn(event -> event.traceparent() != null)
                .map(event -> event.op() + " " + event.traceparent())
                .containsExactly("UPDATE " + TRACE);
    }
}
