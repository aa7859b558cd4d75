package dev.rowpost.cli;

import static dev.rowpost.schema.SchemaVersion.CURRENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MigrateCommandTest {
    @AutoClose
    private final TestDatabase db = TestDatabase.empty();

    @TempDir
    private Path folder;

    @Test
    void installsAndAppliesTheExampleScriptsOnce() {
        String[] command = {"migrate", "--url", db.url(), "--locations", "docker/example/migrations"};

        assertThat(Cli.run(command).succeeded().out().lines())
                .containsExactly(
                        "Installed schema rowpost, version " + CURRENT + ".",
                        "Applied V1__products.sql.",
                        "Applied V2__capture_products.sql.");
        assertThat(Cli.run(command).succeeded().out()).contains("is up to date", "no new script");

        assertThat(db.lines("SELECT queue, source, state FROM rowpost.backfills"))
                .containsExactly("search|public.product_doc|running");
    }

    @Test
    void twoAtOnceApplyEachScriptOnce() throws IOException {
        db.run("CREATE TABLE applied (script int)");
        Files.writeString(folder.resolve("V1__one.sql"), """
                SET LOCAL lock_timeout = 0;
                SELECT pg_advisory_xact_lock(1);
                INSERT INTO applied VALUES (1);""");
        Files.writeString(folder.resolve("V2__two.sql"), "INSERT INTO applied VALUES (2);");
        Session gate = db.session().run("SELECT pg_advisory_lock(1)");
        String[] command = {"migrate", "--url", db.url(), "--locations", folder.toString(), "--json"};

        List<Cli> both = List.of(Cli.start(command), Cli.start(command));
        // One is in mid-script, and the other waits for its turn.
        await().until(() -> db.number("""
                        SELECT count(*) FROM pg_stat_activity
                        WHERE datname = current_database() AND wait_event = 'advisory'""") == 2
                && db.number("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objid = 1 AND NOT granted")
                        > 0);
        gate.close();

        both.forEach(Cli::succeeded);
        assertThat(both.stream().map(cli -> cli.json().get("version_before").asInt()))
                .containsExactlyInAnyOrder(0, CURRENT);
        assertThat(both.stream()
                        .flatMap(cli -> cli.json().get("scripts").valueStream())
                        .map(name -> name.asString()))
                .containsExactlyInAnyOrder("V1__one.sql", "V2__two.sql");
        assertThat(db.lines("TABLE applied")).containsExactly("1", "2");
    }

    @Test
    void aRefusedCaptureNamesItsScriptAndTheWayOut() throws IOException {
        db.run("CREATE TABLE keyless (note text)");
        Files.writeString(folder.resolve("V1__capture.sql"), """
                SELECT rowpost.create_queue('q');
                SELECT rowpost.capture('q', 'keyless', key => '{note}');""");

        Cli cli = Cli.run("migrate", "--url", db.url(), "--locations", folder.toString());

        assertThat(cli.exited(Exit.MISTAKE).err()).hasLineCount(1).contains("V1__capture.sql line 2", "unique index");
        assertThat(db.lines("TABLE rowpost.queues")).isEmpty();
    }

    @Test
    void aWorkerAcceptsWhatThePrintedScriptInstalled() throws IOException {
        db.run(Cli.run("migrate", "--print").succeeded().out());
        db.run("SELECT rowpost.create_queue('q'); SELECT rowpost.emit('q', 'greeting', 'k', '{}')");
        Path events = folder.resolve("events.jsonl");
        Path config = Files.writeString(
                folder.resolve("c.yaml"), "queues: {q: {sink: {type: file, path: '" + events + "'}}}");

        Cli.run("run", "--until-idle", "--url", db.url(), "--config", config.toString())
                .succeeded();

        assertThat(events).content().hasLineCount(1).contains("greeting");
        assertThat(Cli.run("migrate", "--url", db.url()).succeeded().out()).contains("is up to date");
    }
}
