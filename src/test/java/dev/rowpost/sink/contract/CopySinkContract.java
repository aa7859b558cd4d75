package dev.rowpost.sink.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Op;
import dev.rowpost.api.Sink;
import dev.rowpost.sink.ScriptedBatch;
import dev.rowpost.testing.RepairSteps;
import dev.rowpost.testing.TestEvents;
import dev.rowpost.testing.Workers;
import dev.rowpost.worker.SteppedWorker;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What a copy sink must do besides: follow migrations and be repaired, with nobody acting. */
abstract class CopySinkContract extends SinkContract {
    /** Whether a dropped column stays in the copy. */
    boolean keepsDroppedColumns() {
        return false;
    }

    @Test
    void aColumnThatIsAddedWithADefaultReachesEveryRow() throws Exception {
        SteppedWorker worker = copyOfTenRows();

        db.run("ALTER TABLE items ADD colour text DEFAULT md5(random()::text)");
        RepairSteps.finish(db, worker);

        assertThat(destination.read()).containsExactlyInAnyOrderElementsOf(sourceRows());
        assertThat(db.lines("SELECT state, rows_repaired FROM rowpost.repairs")).containsExactly("done|10");
        assertThat(db.problems()).isEmpty();
    }

    @Test
    void aRenamedColumnHasOnlyItsNewName() throws Exception {
        SteppedWorker worker = copyOfTenRows();

        db.run("ALTER TABLE items RENAME version TO revision");
        RepairSteps.finish(db, worker);
        assertThat(destination.read()).containsExactlyInAnyOrderElementsOf(sourceRows());
        assertThat(db.problems()).isEmpty();
    }

    @Test
    void aDroppedColumnGoesFromDocuments() throws Exception {
        SteppedWorker worker = copyOfTenRows();
        List<JsonNode> before = sourceRows();

        db.run("ALTER TABLE items DROP version");
        RepairSteps.finish(db, worker);

        assertThat(destination.read())
                .containsExactlyInAnyOrderElementsOf(keepsDroppedColumns() ? before : sourceRows());
        assertThat(db.problems()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"exact, 7", "keep_extra, 10"})
    void aDroppedPartitionsRowsGoOnlyFromAnExactCopy(String repair, int rows) throws Exception {
        db.run("""
                SELECT rowpost.uncapture('q', 'items'); DROP TABLE items;
                CREATE TABLE items (id bigint PRIMARY KEY, version integer, body json) PARTITION BY RANGE (id);
                CREATE TABLE old PARTITION OF items FOR VALUES FROM (1) TO (4); CREATE TABLE new PARTITION OF items DEFAULT;
                SELECT rowpost.capture('q', 'items')""");
        db.run("SELECT rowpost.alter_queue('q', repair => ?)", repair);
        SteppedWorker worker = copyOfTenRows();

        db.run("DROP TABLE old");
        RepairSteps.finish(db, worker);

        assertThat(destination.read()).hasSize(rows).containsAll(sourceRows());
        assertThat(db.problems()).isEmpty();
    }

    @Test
    void aCheckResendsRowsAndLeavesAnExtraOne() throws Exception {
        SteppedWorker worker = copyOfTenRows();
        TestEvents items = TestEvents.table("public", "items", "id bigint", "version integer", "body json");
        try (Sink other = Workers.sink(destination.options())) {
            ScriptedBatch.of(
                            items.event(1000, Op.UPDATE, 1, -1),
                            items.event(1001, Op.DELETE, 2),
                            items.event(1002, Op.INSERT, 99, 1))
                    .sendTo(other)
                    .assertDelivered();
        }

        RepairSteps.check(db, worker);

        assertThat(destination.read()).hasSize(11).containsAll(sourceRows());
        assertThat(db.lines("SELECT state, rows_repaired FROM rowpost.repairs")).containsExactly("done|2");
        assertThat(db.problems()).singleElement().asString().contains("1 extra row");
    }

    private SteppedWorker copyOfTenRows() {
        db.run("INSERT INTO items SELECT n, n FROM generate_series(1, 10) n");
        SteppedWorker worker = Workers.open(db, "q", Workers.sink(destination.options()));
        worker.drain();
        return worker;
    }

    private List<JsonNode> sourceRows() {
        return db.lines("SELECT to_json(items) FROM items").stream()
                .map(JsonMapper.shared()::readTree)
                .toList();
    }
}
