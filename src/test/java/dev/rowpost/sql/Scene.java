package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.worker.SteppedWorker;
import java.util.List;

/** A database with a queue {@code q}, and a copy in memory that a stepped worker keeps. */
final class Scene implements AutoCloseable {
    final TestDatabase db = TestDatabase.migrated().run("SELECT rowpost.create_queue('q')");
    final MemorySink copy = MemorySink.copy();
    final SteppedWorker worker = Workers.open(db, "q", copy);

    /** Runs each statement in a transaction of its own. */
    Scene run(String... statements) {
        for (String statement : statements) {
            db.run(statement);
        }
        return this;
    }

    /** The copy's rows, once all events are delivered. */
    List<String> copied() {
        worker.drain();
        return copy.rows();
    }

    void assertCopyEquals(String query) {
        assertThat(copied())
                .containsExactlyInAnyOrderElementsOf(db.session().rows(query).stream()
                        .map(row -> String.join(" ", row))
                        .toList());
    }

    /** Each event as its operation and its row: {@code c {"id": "1"}}. */
    List<String> events() {
        return db.lines("SELECT op || ' ' || coalesce(after, before) FROM rowpost.events ORDER BY id");
    }

    @Override
    public void close() throws Exception {
        db.close();
    }
}
