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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
    private final TestDatabase target = TestDatabase.empty("ENCODING 'UTF8' LOCALE 'C'");

    private Map<String, String> urls = Map.of();
    private Cli background;

    @TempDir
    private Path folder;

    @Test
    void aDatabaseMovesToANewerVersionAndBack() throws Exception {
        String oldBin = Optional.ofNullable(System.getenv("ROWPOST_TEST_OLD_BIN"))
                .orElseThrow(() -> Installed.missing("ROWPOST_TEST_OLD_BIN names no older PostgreSQL"));
        Database source = new Server(scratch, Path.of(oldBin), "fsync=off")
                .createDatabase()
                .run(Files.readString(SCHEMA));
        urls = Map.of("ROWPOST_URL", source.url(), "TARGET_URL", target.url());
        String original = dump(source.url(), "--schema-only");

        source.run("CREATE ROLE only_here; CREATE POLICY own ON member TO only_here USING (true)");
        assertThat(start(commands("1. Check").get(0)).exited(Exit.FOUND).out())
                .contains("CREATE ROLE only_here;", "1 problem");
        source.run("DROP POLICY own ON member");
        assertThat(start("rowpost move --url " + target.url() + " --to " + source.url())
                        .exited(Exit.FOUND)
                        .out())
                .contains("is older than the source's");

        follow("1. Check", () -> {});
        follow("2. Move", () -> source.run(WRITES));
        MoveScene.awaitReady(background);
        source.run(WRITES);
        List<String> overview = commands("Move a database");
        assertThat(overview).containsAll(commands("2. Move")).containsAll(commands("4. Remove Rowpost"));
        Cli cutover = start(overview.get(1));
        MoveScene.until(() -> cutover.out().contains("Stop writes now") || !cutover.isRunning());
        cutover.pressEnter().succeeded();
        background.succeeded();
        follow("4. Remove Rowpost", () -> {});

        assertThat(dump(source.url(), "--schema-only")).isEqualTo(original);
        assertThat(dump(target.url(), "--data-only").lines())
                .containsExactlyInAnyOrderElementsOf(
                        dump(source.url(), "--data-only").lines().toList());
        assertThat(target.lines("SELECT tgenabled FROM pg_trigger WHERE tgname = 'touch'"))
                .containsExactly("O");

        urls = Map.of("ROWPOST_URL", target.url(), "TARGET_URL", source.url());
        follow("The way back", () -> {});
        target.run(WRITES);
        start("rowpost cutover back")
                .succeeded()
                .out()
                .lines()
                .filter(line -> line.endsWith(";"))
                .forEach(source::run);
        assertThat(background.stop()).isZero();
        start("rowpost uninstall").succeeded();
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
        urls = Map.of("ROWPOST_URL", source.url(), "TARGET_URL", target.url());

        follow("Dump a database that has Rowpost", () -> {});

        assertThat(target.number("SELECT count(*) FROM loan")).isEqualTo(2000);
        assertThat(target.lines("SELECT tgname FROM pg_trigger WHERE NOT tgisinternal"))
                .containsExactly("touch");
    }

    /** Runs a section's commands, each of which must succeed. */
    private void follow(String heading, Runnable afterEachLine) throws IOException {
        for (String line : commands(heading)) {
            if (!line.startsWith("rowpost ")) {
                shell(line);
            } else if (line.endsWith(" &")) {
                background = start(line.replace(" &", ""));
            } else {
                start(line).succeeded();
            }
            afterEachLine.run();
        }
    }

    private static List<String> commands(String heading) throws IOException {
        return ManualTest.find(PAGE, "(?s)# " + Pattern.quote(heading) + "\n.*?```sh\n(.*?)```")
                .get(0)
                .lines()
                .map(line -> line.replaceFirst(" +# .*", ""))
                .toList();
    }

    /** A command with {@code --to} gets no configuration. */
    private Cli start(String line) throws IOException {
        List<String> arguments = new ArrayList<>(Stream.of(line.split(" ", -1))
                .skip(1)
                .map(word -> word.replace("\"$TARGET_URL\"", urls.getOrDefault("TARGET_URL", "")))
                .toList());
        if (!arguments.contains("--to")) {
            String yaml = ManualTest.find(PAGE, "(?s)## The way back\n.*?```yaml\n(.*?)```")
                    .get(0);
            arguments.add("--config=" + Files.writeString(scratch.path("rowpost.yaml"), yaml));
        }
        Map<String, String> environment = new HashMap<>(urls);
        environment.put("PATH", Programs.dumpTools(target).toString());
        Cli cli = Cli.start(environment, arguments.toArray(String[]::new));
        target.closeLater(cli::stop);
        return cli;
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
