package dev.rowpost.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Versions 1 and 2 created further segments during a dump, and sealed a segment with a trigger. */
class SegmentUpgradeTest {
    @AutoClose
    private final TestDatabase db = TestDatabase.empty();

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aQueueKeepsTheSegmentsInUseAndOtherwiseEndsLikeANewOne(int version) throws IOException {
        db.session().run(Files.readString(StoredState.dumpOf(version)));
        db.run("CREATE TABLE t (id int PRIMARY KEY); SELECT rowpost.create_queue('old'), rowpost.capture('old', 't')");
        String id = db.text("SELECT id FROM rowpost._queue WHERE name = 'old'");
        db.run("""
                SELECT rowpost._create_segment(%1$s, slot) FROM generate_series(4, 32) slot;
                SELECT rowpost._generate_writers(q), rowpost._seal_segment(q, 'rowpost._pending_%1$s_2') FROM rowpost._queue q WHERE id = %1$s;
                SELECT setval('rowpost._pointer_%1$s', 2); INSERT INTO t VALUES (1);
                SELECT setval('rowpost._pointer_%1$s', 7); INSERT INTO t VALUES (2);
                SELECT setval('rowpost._pointer_%1$s', 32);
                UPDATE rowpost._segment SET turned_at = now() - interval '10 min' WHERE slot <> 9""".formatted(id));

        new StoredDatabase(db).upgrade();

        assertThat(db.lines("SELECT slot FROM rowpost._segment WHERE kind = 'pending' AND queue_id = " + id))
                .containsExactlyInAnyOrder("1", "2", "3", "7", "9", "32");
        assertThat(db.number("SELECT count(*) FROM pg_trigger WHERE tgname = 'seal'"))
                .isZero();
        db.run("INSERT INTO t VALUES (3); SELECT rowpost.create_queue('new')");
        assertThat(shape(id)).isNotEmpty().isEqualTo(shape(db.text("SELECT max(id) FROM rowpost._queue")));
        MemorySink copy = MemorySink.copy();
        Workers.open(db, "old", copy).drain();
        assertThat(copy.rows()).containsExactly("1", "2", "3");
    }

    /** The options, columns and indexes of the parent tables and of the first segments, without the queue's id. */
    private List<String> shape(String queue) {
        return db.lines("""
                SELECT regexp_replace(concat_ws(' ', relname, relreplident, ARRAY(SELECT unnest(reloptions) ORDER BY 1),
                    ARRAY(SELECT attname || ' ' || atthasdef FROM pg_attribute WHERE attrelid = c.oid AND NOT attisdropped ORDER BY attnum),
                    ARRAY(SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = c.oid ORDER BY 1)), '(pending|history)_%1$s', '\\1', 'g')
                FROM pg_class c WHERE relname ~ '^_(pending|history)_%1$s(_1)?$' ORDER BY relname""".formatted(queue));
    }
}
