package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.Outcome;
import dev.rowpost.sink.Receiver;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.worker.SteppedWorker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Runs the SQL that the manual gives, against a queue in trouble. */
class ManualTest {
    private static final Pattern SQL_BLOCK = Pattern.compile("```sql\n(.*?)```", Pattern.DOTALL);

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated()
            .run("CREATE TABLE products (id int PRIMARY KEY, name text, cost numeric, status text)");

    static List<String> blocks(String page) throws IOException {
        return SQL_BLOCK
                .matcher(Files.readString(Path.of(page)))
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    @Test
    void theRunbookMendsAQueue() throws IOException {
        db.run(
                "SELECT rowpost.create_queue('search'), rowpost.capture('search', 'products'), setval('rowpost._event_id', 1040)");
        db.run("INSERT INTO products (id, name) SELECT g, 'bad' FROM generate_series(7, 9) g");
        MemorySink sink = MemorySink.stream().refusing("bad", Outcome.rejected("mapping error"));
        SteppedWorker worker = Workers.open(db, "search", sink);
        List<String> blocks = blocks("docs/runbook.md");
        for (String block : blocks) {
            worker.drain();
            db.run(block);
            if (block.contains("purge")) {
                sink.mended();
            }
        }

        assertThat(blocks).hasSizeGreaterThan(8);
        assertThat(db.text("SELECT failed, paused, repair FROM rowpost.queues")).isEqualTo("0|f|off");
    }

    @Test
    void theRunbookNamesTheRouteOfAPartnerThatGetsNothing() throws IOException {
        db.run("""
                SELECT rowpost.create_queue('search'), rowpost.create_queue('partner'), rowpost.capture('partner', 'products');
                INSERT INTO products (id, name) VALUES (1, 'up'), (2, 'down')""");
        Receiver receiver = db.closeLater(Receiver.start());
        receiver.answer(request -> Receiver.Reply.of(request.target().equals("/down") ? 503 : 204, ""));
        SteppedWorker worker = Workers.open(
                db,
                "partner",
                Workers.sink(Map.of("type", "webhook", "url", receiver.url() + "/{route}")),
                Map.of("transform", Map.of("route", ".after.name")));
        String section = Files.readString(Path.of("docs/runbook.md")).split("## One partner gets nothing", -1)[1];
        String query =
                SQL_BLOCK.matcher(section).results().findFirst().orElseThrow().group(1);

        // A slow request's answer is marked by a later pass.
        await().pollInSameThread().untilAsserted(() -> {
            worker.pass();
            assertThat(db.lines(query)).singleElement().asString().startsWith("partner|down|1|");
        });
    }

    @Test
    void theCapturePagesExamplesRun() throws IOException {
        blocks("docs/capture.md").forEach(db::run);

        assertThat(db.text("SELECT columns, filter FROM rowpost.captures"))
                .isEqualTo("{name,status}|status = 'active'");
    }

    @Test
    void theArchitecturesExcerptIsFromTheGeneratedTrigger() throws IOException {
        db.run("SELECT rowpost.create_queue('search'), rowpost.capture('search', 'products')");
        String generated = db.text("SELECT pg_get_functiondef('rowpost._capture_1'::regproc)");
        String excerpt = Files.readString(Path.of("docs/ARCHITECTURE.md"))
                .split("```plpgsql\n", -1)[1]
                .split("```", -1)[0];
        assertThat(generated)
                .containsSubsequence(excerpt.lines()
                        .map(String::strip)
                        .filter(line -> !line.equals("…"))
                        .toList());
    }
}
