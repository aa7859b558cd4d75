package dev.rowpost.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.tools.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class VerifyCommandTest {
    private static final String ITEMS = """
            CREATE TABLE items (id text PRIMARY KEY, name text);
            INSERT INTO items SELECT n, 'private' FROM generate_series(1, 1200) n""";
    private static final String DAMAGE = """
            DELETE FROM items WHERE id = '1'; INSERT INTO items VALUES (E'a\\nb');
            UPDATE items SET name = 'other' WHERE id = '7'""";

    @AutoClose
    private final TestDatabase source = TestDatabase.migrated()
            .run(ITEMS + "; SELECT rowpost.create_queue('q'); SELECT rowpost.capture('q', 'items')");

    @AutoClose
    private final TestDatabase copy = TestDatabase.empty().run(ITEMS);

    private final String config;

    VerifyCommandTest(@TempDir Path folder) throws IOException {
        String yaml = """
                source: {url: "%s"}
                queues:
                  q: {sink: {type: postgres, url: "%s"}}
                  log: {sink: {type: file, path: "-"}}
                """;
        config = Files.writeString(folder.resolve("rowpost.yaml"), yaml.formatted(source.url(), copy.url()))
                .toString();
    }

    @Test
    void reportsKeysAndNoValuesAndThenRepairs() {
        assertThat(verify("q").exitCode()).isZero();
        copy.run(DAMAGE);

        Cli report = verify("q", "items");
        assertThat(report.exitCode()).isEqualTo(1);
        assertThat(report.out()).isEqualTo("""
                public.items: 1,200 rows in the source, 1,200 in the copy; 1 missing, 1 extra, 1 different
                  missing    id=1
                  extra      id=a\\nb
                  different  id=7  in name
                To repair the copy, run this again with --repair.
                """);
        assertThat(report.err()).contains("1,200 rows");

        Cli worker = Cli.start("run", "--queue", "q", "--config", config);
        try {
            Cli repair = verify("q", "--repair", "--wait", "1m");
            assertThat(repair.out()).endsWith("Repair queued 3 events. The copy now equals the source.\n");
            assertThat(repair.exitCode()).isZero();
        } finally {
            worker.stop();
        }
    }

    @Test
    void withoutAWorkerItSaysSo() {
        source.run("DELETE FROM items WHERE id = '5'");
        Cli stalled = verify("q", "--wait", "0");
        assertThat(stalled.exitCode()).isEqualTo(3);
        assertThat(stalled.out()).contains("rowpost run");

        copy.run(DAMAGE);
        Cli repair = verify("q", "--repair", "--keep-extra", "--wait", "0", "--json");
        assertThat(repair.exitCode()).isEqualTo(1);
        assertThat(repair.json().at("/tables/0/repair/queued").asInt()).isEqualTo(2);
        assertThat(repair.json().at("/tables/0/repair/left/waiting").asInt()).isEqualTo(3);
    }

    @Test
    void comparesAgainstAnyDatabase() {
        assertThat(verify("--table", "items", "--against", copy.url()).exitCode())
                .isZero();
        copy.run(DAMAGE);
        Cli cli = verify("--table", "items", "--against", copy.url(), "--wait", "10ms", "--json");

        assertThat(cli.exitCode()).isEqualTo(1);
        JsonNode table = cli.json().at("/tables/0");
        assertThat(Stream.of("source_rows", "copy_rows", "missing", "extra", "different")
                        .map(field -> table.path(field).asInt()))
                .containsExactly(1200, 1200, 1, 1, 1);
        assertThat(table.at("/keys/1/key/id").asString()).isEqualTo("a\nb");
        assertThat(table.at("/keys/2/columns/0").asString()).isEqualTo("name");
    }

    @Test
    void aMistakeGetsOneLine() {
        source.run("CREATE TABLE loose (id int)");
        assertRefused(2, "name a queue");
        assertRefused(2, "keeps no copy", "log");
        assertRefused(2, "nope", "nope");
        assertRefused(2, "does not capture public.loose", "q", "loose");
        assertRefused(2, "\"absent\" does not exist", "q", "absent");
        assertRefused(2, "goes with --repair", "q", "--keep-extra");
        assertRefused(2, "--wait must be a duration", "q", "--wait", "5");
        assertRefused(2, "needs --table", "--against", copy.url());
        assertRefused(2, "only reads", "--table", "items", "--against", copy.url(), "--repair");
        assertRefused(2, "--against", "--table", "items", "--against", copy.url() + "_absent");
        String down = copy.url().replace(":" + TestServer.get().port() + "/", ":" + Child.freePort() + "/");
        assertRefused(3, "--against", "--table", "items", "--against", down);
    }

    private void assertRefused(int exitCode, String words, String... arguments) {
        Cli cli = verify(arguments);
        assertThat(cli.err()).hasLineCount(1).contains(words).doesNotContain(TestServer.PASSWORD);
        assertThat(cli.exitCode()).as(cli.err()).isEqualTo(exitCode);
    }

    private Cli verify(String... arguments) {
        return Cli.run(Stream.concat(Stream.of("verify", "--config", config), Stream.of(arguments))
                .toArray(String[]::new));
    }
}
