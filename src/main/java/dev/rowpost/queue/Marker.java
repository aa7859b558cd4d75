package dev.rowpost.queue;

import static org.jooq.impl.DSL.greatest;
import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.least;
import static org.jooq.impl.DSL.val;
import static org.jooq.impl.DSL.when;

import dev.rowpost.queue.Marks.Parking;
import dev.rowpost.queue.jooq.tables.LaneTable;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jooq.SQL;
import org.jooq.impl.DSL;

/** Writes a claim's marks, each kind as a set. */
final class Marker {
    /** A lane that has come through a claim is at most so suspect that its events go one by one. */
    private static final int CRASHES_AFTER_A_COMMIT = Limits.DEPTH_BY_DEATHS.size();

    private static final String SUPERSEDE = """
            WITH moved AS ({0} RETURNING p.*) INSERT INTO {1} SELECT %s, attempts, last_error,
                CASE WHEN status = 'failed' OR attempts > 0 THEN 's' ELSE 'p' END, {2}, statement_timestamp()
            FROM moved""".formatted(Storage.COLUMNS);
    // Statistics may say that a full table is empty, so nothing here leaves the planner a join that could be quadratic:
    // a FULL JOIN is always hashed. The sub-select spares it an estimate for each element of the array.
    private static final String DELETE = "DELETE FROM ONLY {0} p WHERE ctid = ANY ((SELECT {1}::tid[])::tid[])";
    // Both parts have one snapshot, and reading the rows by themselves is quicker than RETURNING them.
    private static final String PROCESS = """
            WITH claimed (tuples) AS MATERIALIZED (SELECT {1}::tid[]),
                gone AS (DELETE FROM ONLY {0} WHERE ctid = ANY ((TABLE claimed)::tid[]))
            INSERT INTO {2} SELECT %s, attempts, last_error, 'p', {3}, statement_timestamp()
            FROM ONLY {0} WHERE ctid = ANY ((TABLE claimed)::tid[])""".formatted(Storage.COLUMNS);
    private static final String PARK = """
            WITH moved AS ({0} RETURNING p.*)
            INSERT INTO {1} SELECT %s, nullif(spent, -1), coalesce(rowpost._from_utf8(error), last_error), status,
                CASE status WHEN 'retrying' THEN statement_timestamp() + delay * interval '1 ms' END, awaits = 1
            FROM moved FULL JOIN unnest({2}::bigint[], {3}::text[], {4}::integer[], {5}::bytea[], {6}::bigint[], {7}::integer[])
                m (with_id, status, spent, error, delay, awaits) ON with_id = id""".formatted(Storage.COLUMNS);
    private static final String EARLIER =
            "WHERE key_hash = ANY ((SELECT {1}::bigint[])::bigint[]) AND id < ((SELECT {2}::jsonb) -> key_hash::text)::bigint";

    private final Transaction transaction;
    private final Storage queue;
    private final short historySlot;

    Marker(Transaction transaction, Storage queue, short historySlot) {
        this.transaction = transaction;
        this.queue = queue;
        this.historySlot = historySlot;
    }

    void apply(Marks marks, List<Lane> lanes) {
        marks.processed.stream()
                .collect(Collectors.groupingBy(ClaimedEvent::segment))
                .forEach(this::process);
        marks.parked.stream()
                .collect(Collectors.groupingBy(one -> one.event().segment()))
                .forEach(this::park);
        if (!marks.superseded.isEmpty()) {
            SQL delete = earlier("DELETE FROM {0} p " + EARLIER, marks.superseded);
            transaction
                    .sql()
                    .execute(historySlot == 0 ? delete : DSL.sql(SUPERSEDE, delete, queue.history(), val(historySlot)));
        }
        hold(marks.heldBack, "'covered', 'retrying'");
        hold(marks.uncovered, "'covered'");
        if (!marks.released.isEmpty()) {
            transaction
                    .sql()
                    .execute(
                            "SELECT rowpost._release_held(?, ?::bigint[])",
                            queue.name(),
                            ArrayText.of(marks.released, Long::longValue));
        }
        updateLanes(marks, lanes);
    }

    private SQL delete(String segment, List<ClaimedEvent> events) {
        return DSL.sql(DELETE, Storage.segment(segment), val(ArrayText.ofTuples(events)));
    }

    private void process(String segment, List<ClaimedEvent> events) {
        transaction
                .frequent()
                .execute(
                        historySlot == 0 ? DELETE : PROCESS,
                        Storage.segment(segment),
                        ArrayText.ofTuples(events),
                        queue.history(),
                        historySlot);
    }

    private void park(String segment, List<Parking> parked) {
        transaction
                .sql()
                .execute(
                        PARK,
                        delete(segment, parked.stream().map(Parking::event).toList()),
                        queue.parked(),
                        val(ArrayText.of(parked, one -> one.event().id())),
                        val(parked.stream()
                                .map(one -> one.status().name().toLowerCase(Locale.ROOT))
                                .toArray(String[]::new)),
                        val(ArrayText.of(parked, Parking::attempts)),
                        val(parked.stream()
                                .map(one -> ErrorText.stored(one.error()))
                                .toArray(byte[][]::new)),
                        val(ArrayText.of(parked, one -> one.delay().toMillis())),
                        val(ArrayText.of(parked, one -> one.awaitsRow() ? 1 : 0)));
    }

    private void hold(Map<Long, Long> idByHash, String statuses) {
        if (!idByHash.isEmpty()) {
            String update = "UPDATE {0} p SET status = 'held', next_attempt_at = NULL " + EARLIER;
            transaction.sql().execute(earlier(update + " AND status IN (" + statuses + ")", idByHash));
        }
    }

    private SQL earlier(String template, Map<Long, Long> idByHash) {
        return DSL.sql(
                template,
                queue.parked(),
                val(ArrayText.of(idByHash.keySet(), Long::longValue)),
                val(idByHash.entrySet().stream()
                        .map(entry -> "\"" + entry.getKey() + "\":" + entry.getValue())
                        .collect(Collectors.joining(",", "{", "}"))));
    }

    // A new version of the lane's row makes an operator with an older snapshot fail, rather than miss parked events.
    private void updateLanes(Marks marks, List<Lane> lanes) {
        LaneTable table = queue.lanes();
        Set<Short> touched = new HashSet<>();
        marks.parked.forEach(one -> touched.add(one.event().lane()));
        boolean movedParked = !marks.superseded.isEmpty() || !marks.released.isEmpty();
        for (Lane lane : lanes) {
            if (lane.crashes() > 0) {
                long gone = Stream.concat(
                                marks.processed.stream(), marks.parked.stream().map(Parking::event))
                        .filter(event -> event.lane() == lane.number())
                        .count();
                Field<Integer> left = greatest(table.SUSPECT_ROWS.minus(gone), inline(0));
                transaction
                        .sql()
                        .update(table)
                        .set(table.SUSPECT_ROWS, left)
                        .set(
                                table.CRASHES,
                                when(left.gt(0), least(table.CRASHES, inline(CRASHES_AFTER_A_COMMIT)))
                                        .otherwise(0))
                        .where(table.LANE_.eq(lane.number()))
                        .execute();
            } else if (movedParked) {
                touched.add(lane.number());
            }
        }
        if (!touched.isEmpty()) {
            transaction
                    .sql()
                    .update(table)
                    .set(table.CRASHES, table.CRASHES)
                    .where(table.LANE_.in(touched))
                    .execute();
        }
    }
}
