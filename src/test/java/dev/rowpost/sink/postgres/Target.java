package dev.rowpost.sink.postgres;

import dev.rowpost.api.Event;
import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.sink.ScriptedBatch;
import dev.rowpost.testing.TestDatabase;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;

/** What tests of the sink without a worker extend: one target database, emptied for each test. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class Target {
    final TestDatabase db = TestDatabase.empty();

    @BeforeEach
    void empty() {
        db.run("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
    }

    @AfterAll
    void drop() throws Exception {
        db.close();
    }

    Sink sink() {
        return sink(Map.of());
    }

    Sink sink(Map<String, ?> options) {
        Map<String, Object> all = new HashMap<>(Map.of("url", db.url()));
        all.putAll(options);
        return db.closeLater(new PostgresSinkProvider().create(new Options("sink", all)));
    }

    /** Checks the events' tables first, as a worker does. */
    static ScriptedBatch send(Sink sink, Event... events) throws Exception {
        sink.check(Stream.of(events).map(Event::table).distinct().toList());
        return ScriptedBatch.of(events).sendTo(sink);
    }

    List<String> rows(String table) {
        return db.lines("SELECT * FROM " + table + " ORDER BY 1");
    }
}
