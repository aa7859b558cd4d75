package dev.rowpost.values;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.schema.Migrator;
import dev.rowpost.testing.EventSchema;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Child;
import dev.rowpost.tools.Session;
import dev.rowpost.worker.SteppedWorker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A source with three queues: {@code copy} to another database, and {@code plain} and {@code quoted} to files. */
final class Feed implements AutoCloseable {
    final TestDatabase source;
    final TestDatabase copy = TestDatabase.empty();
    private final Path folder;

    Feed(Path folder) {
        this(folder, TestDatabase.migrated());
    }

    private Feed(Path folder, TestDatabase source) {
        this.folder = folder;
        this.source = source.run("SELECT rowpost.create_queue(q) FROM unnest('{copy,plain,quoted}'::text[]) q");
    }

    static Feed inEncoding(Path folder, String encoding) {
        TestDatabase source = TestDatabase.empty("LOCALE 'C' ENCODING '" + encoding + "'");
        Migrator.migrate(source.dataSource());
        return new Feed(folder, source);
    }

    /** Creates table {@code t}, and captures it to every queue. */
    Feed table(String columns) {
        source.run("CREATE TABLE t (" + columns + ")").run("SELECT rowpost.capture(queue, 't') FROM rowpost.queues");
        return this;
    }

    SteppedWorker worker(String queue) {
        Map<String, ?> sink = queue.equals("copy")
                ? Map.of("type", "postgres", "url", copy.url(), "create_tables", true)
                : Map.of("type", "file", "path", folder.resolve(queue).toString());
        return Workers.open(
                source, queue, Workers.sink(sink), Map.of("big_numbers", queue.equals("quoted") ? "string" : "number"));
    }

    /** Drains every queue with a new worker. */
    Feed deliver() {
        for (String queue : source.lines("SELECT queue FROM rowpost.queues")) {
            try (SteppedWorker worker = worker(queue)) {
                worker.drain();
            }
        }
        return this;
    }

    /** Drains these queues with {@code rowpost run}, in a JVM with these flags. */
    void deliverInJvm(List<String> flags, String... queues) throws IOException {
        Path config = Files.writeString(folder.resolve("rowpost.yaml"), """
                source: {url: '%s'}
                queues:
                  copy: {sink: {type: postgres, url: '%s', create_tables: true}}
                  plain: {sink: {type: file, path: '%s'}}
                  quoted: {big_numbers: string, sink: {type: file, path: '%s'}}
                """.formatted(
                        source.url(), copy.url(), folder.resolve("plain"), folder.resolve("quoted")));
        List<String> command = new ArrayList<>(List.of(Child.JAVA, "-XX:TieredStopAtLevel=1"));
        command.addAll(flags);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), "dev.rowpost.cli.Main"));
        command.addAll(List.of("run", "--until-idle", "--config", config.toString()));
        List.of(queues).forEach(queue -> command.addAll(List.of("--queue", queue)));
        try (Child worker = new Child(command, folder.resolve("log"))) {
            worker.succeed();
        }
    }

    /** What a file's queue has delivered, in the order of capture. Each line is held to the schema. */
    List<String> lines(String queue) throws IOException {
        return Files.readAllLines(folder.resolve(queue)).stream()
                .map(line -> Map.entry(EventSchema.check(line).get("seq").asLong(), line))
                .sorted(Map.Entry.comparingByKey())
                .map(Map.Entry::getValue)
                .toList();
    }

    /** The {@code plain} events from {@code op} to {@code after}, with single quotes for double ones. */
    List<String> changes() throws IOException {
        return lines("plain").stream()
                .map(line -> line.substring(line.indexOf("\"op\":") + 5, line.lastIndexOf(",\"source\":")))
                .map(change -> change.replace('"', '\''))
                .toList();
    }

    /** Each event that wasn't delivered, as its queue, status and error. */
    List<String> undelivered() {
        return source.lines("SELECT queue, status, last_error FROM rowpost.events"
                + " WHERE status NOT IN ('processed', 'superseded') ORDER BY queue, id");
    }

    void assertCopyIsExact() {
        assertCopyHas("SELECT * FROM t ORDER BY 1");
    }

    /** Asserts that the query gives the same rows in both databases, by each value's text. */
    void assertCopyHas(String query) {
        List<List<@Nullable String>> expected = texts(source, query);
        assertThat(expected).isNotEmpty();
        assertThat(texts(copy, query))
                .as(() -> source.lines("TABLE rowpost.problems") + "")
                .isEqualTo(expected);
    }

    private static List<List<@Nullable String>> texts(TestDatabase db, String query) {
        try (Session session = db.session()) {
            return session.run("SET TimeZone = 'UTC'; SET IntervalStyle = postgres; SET bytea_output = hex")
                    .run("SET extra_float_digits = 3; SET search_path = public; SET quote_all_identifiers = off")
                    .rows(query);
        }
    }

    @Override
    public void close() throws Exception {
        source.close();
        copy.close();
    }
}
