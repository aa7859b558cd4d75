package dev.rowpost.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.Programs;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Scratch;
import dev.rowpost.tools.Server;
import dev.rowpost.tools.peers.Installed;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows "Move a database" line by line, from the PostgreSQL in {@code ROWPOST_TEST_OLD_BIN} to the tests' own. */
class MovePageTest {
    private static final String PAGE = "docs/move.md";
    static final Path SCHEMA = Path.of("src/test/resources/dev/rowpost/cli/library.sql");
    private static final String WRITES = """
            INSERT INTO member (branch) VALUES (1); UPDATE member SET standing = 'regular' WHERE id % 50 = 0;
            UPDATE "Book" SET shelf = 0 WHERE shelf = 1; UPDATE "Book" SET shelf = 1 WHERE shelf = 2; UPDATE "Book" SET shelf = 2 WHERE shelf = 0;
            INSERT INTO loan (day, member, book) VALUES ('2025-05-05', currval('member_id_seq'), '1001');
            UPDATE loan SET day = day + 365 WHERE id = (SELECT min(id) FROM loan_2024 WHERE day < '2024-12-01'); SELECT nextval('ticket')""";

    @AutoClose
    private final Scratch scratch = new Scratch();

    @AutoClose
    private final TestDatabase target = TestDatabase.empty();

    private Map<String, String> urls = Map.of();
    private Cli worker;

    @TempDir
    private Path folder;

    @Test
    void aDatabaseMovesToANewerVersionAndBack() throws Exception {
        String oldBin = Optional.ofNullable(System.getenv("ROWPOST_TEST_OLD_BIN"))
                .orElseThrow(() -> Installed.missing("ROWPOST_TEST_OLD_BIN names no older PostgreSQL"));
        Database source = new Server(scratch, Path.of(oldBin), "fsync=off")
                .createDatabase()
                .run(Files.readString(SCHEMA));
        urls = Map.of("SOURCE_URL", source.url(), "TARGET_URL", target.url());
        String original = dump(source.url(), "--schema-only");

        follow("1. Copy the schema", () -> {});
        follow("2. Capture and load", () -> source.run(WRITES));
        source.run(WRITES);
        cutOver(target::run);

        assertThat(dump(source.url(), "--schema-only")).isEqualTo(original);
        assertThat(dump(target.url(), "--data-only").lines())
                .containsExactlyInAnyOrderElementsOf(
                        dump(source.url(), "--data-only").lines().toList());
        assertThat(target.lines("SELECT tgenabled FROM pg_trigger WHERE tgname = 'touch'"))
                .containsExactly("O");

        urls = Map.of("SOURCE_URL", target.url(), "TARGET_URL", source.url());
        follow("The way back", () -> {});
        target.run(WRITES);
        cutOver(source::run);
        assertThat(dump(source.url(), "--data-only").lines())
                .containsExactlyInAnyOrderElementsOf(
                        dump(target.url(), "--data-only").lines().toList());
        assertThat(dump(source.url(), "--schema-only")).isEqualTo(original);
    }

    @Test
    void aSchemaWithRowpostsTriggersIsRestoredWithoutThem() throws Exception {
        TestDatabase source = target.closeLater(TestDatabase.migrated());
        source.run(Files.readString(SCHEMA))
                .run("SELECT rowpost.create_queue('q'); SELECT rowpost.capture_schema('q', 'public')");
        urls = Map.of("SOURCE_URL", source.url(), "TARGET_URL", target.url());

        follow("Dump a database that has Rowpost", () -> {});

        assertThat(target.number("SELECT count(*) FROM loan")).isEqualTo(2000);
        assertThat(target.lines("SELECT tgname FROM pg_trigger WHERE NOT tgisinternal"))
                .containsExactly("touch");
    }

    private void cutOver(Consumer<String> inTarget) throws IOException {
        String printed = follow("3. Cut over", () -> {});
        printed.lines().filter(line -> line.endsWith(";")).forEach(inTarget);
        assertThat(worker.stop()).isZero();
        follow("4. Remove Rowpost", () -> {});
    }

    /** Runs a section's commands, each of which must succeed. Returns what the last {@code rowpost} printed. */
    private String follow(String heading, Runnable afterEachLine) throws IOException {
        Path config = Files.writeString(
                scratch.path("rowpost.yaml"),
                ManualTest.find(PAGE, "(?s)```yaml\n(.*?)```").get(0));
        String printed = "";
        for (String line : ManualTest.find(PAGE, "(?s)## " + Pattern.quote(heading) + "\n.*?```sh\n(.*?)```")
                .get(0)
                .lines()
                .toList()) {
            String[] arguments = Stream.concat(
                            Stream.of(line.replace(" &", "").split(" ", -1)).skip(1),
                            Stream.of("--config", config.toString()))
                    .toArray(String[]::new);
            if (!line.startsWith("rowpost ")) {
                shell(line);
            } else if (line.endsWith(" &")) {
                worker = Cli.start(urls, arguments);
                target.closeLater(worker::stop);
            } else {
                printed = Cli.run(urls, arguments).succeeded().out();
            }
            afterEachLine.run();
        }
        return printed;
    }

    private void shell(String line) {
        List<String> command = new ArrayList<>(
                List.of("env", "PATH=" + Programs.dumpTools(target) + File.pathSeparator + System.getenv("PATH")));
        urls.forEach((name, url) -> command.add(name + "=" + url));
        command.addAll(
                List.of(Programs.require("bash"), "-o", "pipefail", "-c", "cd \"$0\"; " + line, folder.toString()));
        new Child(command, scratch.path("shell.log")).succeed();
    }

    /** Without comments, psql's own commands and hstore. */
    private String dump(String url, String part) throws IOException {
        shell("PGTZ=UTC pg_dump --file=dump.sql " + part + " '" + url + "'");
        return Files.readString(folder.resolve("dump.sql"))
                .replaceAll("(?m)^(--.*|\\\\(un)?restrict .*|.*EXTENSION.* hstore .*|)\n", "");
    }
}
