package dev.rowpost.cli;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A user's setting: table products feeds queue q, and a configuration file names the database. */
final class Shop implements AutoCloseable {
    final TestDatabase db = TestDatabase.migrated().run("""
                    CREATE TABLE products (id int PRIMARY KEY, name text NOT NULL DEFAULT 'row-data');
                    SELECT rowpost.create_queue('q');
                    SELECT rowpost.capture('q', 'products')""");

    private final Scratch scratch = new Scratch();
    final Path config = scratch.path("rowpost.yaml");
    final Path events = scratch.path("events.jsonl");
    final String fileSink = "{type: file, path: '" + events + "'}";

    Shop() {
        configure("queues: {q: {sink: " + fileSink + "}}");
    }

    /** Replaces all of the configuration but the source. */
    Shop configure(String yaml) {
        try {
            Files.writeString(config, "source: {url: '" + db.url() + "'}\n" + yaml);
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends queue q to a new receiver. */
    Receiver webhook() throws IOException {
        Receiver receiver = db.closeLater(new Receiver());
        configure("http: {listen: '127.0.0.1:0'}\nqueues: {q: {sink: " + receiver.sink() + "}}");
        return receiver;
    }

    Shop insert(int from, int to) {
        db.run("INSERT INTO products SELECT generate_series(?, ?)", from, to);
        return this;
    }

    /** Such as "failed|1", for each status that has events. */
    List<String> statuses() {
        return db.lines("SELECT status, count(*) FROM rowpost.events GROUP BY 1 ORDER BY 1");
    }

    Cli run(String... arguments) {
        return Cli.run(withConfig(arguments));
    }

    /** The command is stopped when the test ends. */
    Cli start(String... arguments) {
        Cli cli = Cli.start(withConfig(arguments));
        db.closeLater(cli::stop);
        return cli;
    }

    String[] withConfig(String... arguments) {
        return Stream.concat(Stream.of(arguments), Stream.of("--config", config.toString()))
                .toArray(String[]::new);
    }

    @Override
    public void close() throws Exception {
        try (scratch) {
            db.close();
        }
    }
}
