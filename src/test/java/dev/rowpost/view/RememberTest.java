package dev.rowpost.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Each test has a table, a view and a queue with a name of its own. */
class RememberTest {
    @AutoClose
    private static final TestDatabase DB = TestDatabase.migrated();

    private static void capture(String name) {
        DB.run("""
                CREATE TABLE %1$s_rows (id int PRIMARY KEY, tenant int, title text);
                INSERT INTO %1$s_rows VALUES (1, 7, 'one'), (2, 8, 'two');
                CREATE VIEW %1$s AS TABLE %1$s_rows;
                SELECT rowpost.create_queue('%1$s');
                SELECT rowpost.capture_view('%1$s', '%1$s', '{id}', remember => '{tenant}')""".formatted(name));
    }

    @Test
    void beforeHasTheRememberedColumnsOfTheLastDocument() {
        capture("doc");
        MemorySink sink = MemorySink.stream();
        SteppedWorker worker = Workers.open(DB, "doc", sink);
        for (String change : List.of(
                "DELETE FROM doc_rows WHERE id = 2",
                "SELECT rowpost.backfill('doc')",
                "UPDATE doc_rows SET tenant = 9",
                "SELECT rowpost.capture_view('doc', 'doc', '{id}'); DELETE FROM doc_rows",
                "INSERT INTO doc_rows VALUES (1, 5, 'again')",
                "SELECT rowpost.capture_view('doc', 'doc', '{id}', remember => '{}', replace => true); DELETE FROM doc_rows")) {
            DB.run(change);
            worker.drain();
        }

        assertThat(sink.events())
                .map(event -> event.op().code() + " " + event.before())
                .containsExactly("d null", "r null", "u {tenant=7}", "d {tenant=9}", "u null", "d null");
        assertThat(sink.events().get(3).json()).contains("\"key\":{\"id\":1},\"before\":{\"tenant\":9},\"after\":null");
        assertThat(DB.lines("SELECT before FROM rowpost.events WHERE queue = 'doc' AND before IS NOT NULL ORDER BY id"))
                .containsExactly("{\"tenant\": \"7\"}", "{\"tenant\": \"9\"}");
    }

    @Test
    void theManualsTransformRoutesADelete() throws IOException {
        capture("routed");
        Matcher example =
                Pattern.compile("when: '(.*)'\n +route: '(.*)'").matcher(Files.readString(Path.of("docs/views.md")));
        assertThat(example.find()).isTrue();
        Receiver receiver = DB.closeLater(Receiver.start());
        SteppedWorker worker = Workers.open(
                DB,
                "routed",
                Workers.sink(Map.of("type", "webhook", "url", receiver.url() + "/{route}")),
                Map.of("transform", Map.of("when", example.group(1), "route", example.group(2))));
        DB.run("UPDATE routed_rows SET title = 'sent' WHERE id = 1");
        worker.drain();
        DB.run("DELETE FROM routed_rows");
        worker.drain();

        assertThat(receiver.requests()).map(Receiver.Request::target).containsExactly("/7", "/7");
        assertThat(DB.lines("SELECT op, status, route FROM rowpost.events WHERE queue = 'routed'"))
                .containsExactlyInAnyOrder("u|processed|7", "d|processed|7", "d|skipped|");
    }

    @Test
    void aColumnThatTheViewLacksIsRefusedOrReported() {
        capture("altered");
        String call = "SELECT rowpost.capture_view('altered', 'altered', '{id}', remember => ?::text[])";

        assertThatThrownBy(() -> DB.run(call, "{owner}")).hasMessageContaining("remember names column 'owner'");
        assertThatThrownBy(() -> DB.run(call, "{title}")).hasMessageContaining("replace => true");
        assertThat(DB.text("SELECT remember FROM rowpost.captures WHERE queue = 'altered'"))
                .isEqualTo("{tenant}");
        DB.run("ALTER VIEW altered RENAME tenant TO owner");
        assertThat(DB.problems()).anyMatch(problem -> problem.contains("no longer has the remembered column tenant"));
    }
}
