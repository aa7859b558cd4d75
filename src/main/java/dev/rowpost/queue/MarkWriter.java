package dev.rowpost.queue;

import static dev.rowpost.queue.jooq.Tables.HISTORY;
import static dev.rowpost.queue.jooq.Tables.PENDING;
import static org.jooq.impl.DSL.any;
import static org.jooq.impl.DSL.coalesce;
import static org.jooq.impl.DSL.deleteFrom;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.greatest;
import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.insertInto;
import static org.jooq.impl.DSL.name;
import static org.jooq.impl.DSL.nullif;
import static org.jooq.impl.DSL.select;
import static org.jooq.impl.DSL.table;
import static org.jooq.impl.DSL.update;
import static org.jooq.impl.DSL.val;
import static org.jooq.impl.DSL.when;
import static org.jooq.impl.DSL.with;
import static org.jooq.impl.SQLDataType.BIGINT;
import static org.jooq.impl.SQLDataType.BLOB;
import static org.jooq.impl.SQLDataType.BOOLEAN;
import static org.jooq.impl.SQLDataType.CLOB;
import static org.jooq.impl.SQLDataType.INTEGER;
import static org.jooq.impl.SQLDataType.JSONB;
import static org.jooq.impl.SQLDataType.SMALLINT;

import dev.rowpost.queue.jooq.tables.LaneTable;
import dev.rowpost.queue.jooq.tables.ParkedTable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.CommonTableExpression;
import org.jooq.Condition;
import org.jooq.DeleteConditionStep;
import org.jooq.Field;
import org.jooq.Query;
import org.jooq.Record;
import org.jooq.Select;
import org.jooq.SelectSelectStep;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Writes a claim's marks. A mark moves a row out of the pending table, to history or to the parked table. */
final class MarkWriter {
    private static final List<Field<?>> EVENT_COLUMNS =
            Stream.of(PENDING.fields()).<Field<?>>map(Sql::column).toList();
    private static final Field<String> PROCESSED = inline("p");
    private static final Field<String> SKIPPED = inline("k");
    private static final Field<String> SUPERSEDED = inline("s");

    private final Transaction transaction;
    private final QueueTables queue;
    private final ParkedTable parked;
    private final short historySlot;

    MarkWriter(Transaction transaction, QueueTables queue, short historySlot) {
        this.transaction = transaction;
        this.queue = queue;
        this.historySlot = historySlot;
        parked = queue.parked();
    }

    void write(Marks marks, List<Lane> lanes) {
        marks.processed().stream()
                .collect(Collectors.groupingBy(ClaimedEvent::segment))
                .forEach((segment, events) -> process(segment, events, false));
        marks.skipped().stream()
                .collect(Collectors.groupingBy(ClaimedEvent::segment))
                .forEach((segment, events) -> process(segment, events, true));
        marks.parked().stream()
                .collect(Collectors.groupingBy(one -> one.event().segment()))
                .forEach(this::park);
        Map<Marks.Action, Map<Long, Long>> changes = new TreeMap<>();
        marks.keyChanges()
                .forEach(change -> changes.computeIfAbsent(change.action(), action -> new HashMap<>())
                        .merge(change.event().keyHash(), change.event().id(), Math::max));
        changes.forEach((action, idByHash) -> transaction
                .sql()
                .execute(
                        switch (action) {
                            case SUPERSEDE -> supersede(idByHash);
                            case HOLD_RETRYING -> hold(idByHash, Marks.Status.RETRYING);
                            case HOLD_COVERED -> hold(idByHash, Marks.Status.COVERED);
                            case RELEASE ->
                                select(Sql.call("_release_held", BIGINT, val(queue.name()), hashes(idByHash)));
                        }));
        updateLanes(marks, lanes);
    }

    private void process(String segment, List<ClaimedEvent> events, boolean skipped) {
        transaction
                .prepared()
                .defer(
                        RenderedQuery.once(
                                () -> processQuery(segment, skipped ? SKIPPED : PROCESSED),
                                "process",
                                segment,
                                skipped,
                                historySlot == 0),
                        Map.of("ctids", ArrayText.ofCtids(events), "slot", historySlot));
    }

    private Query processQuery(String segment, Field<String> outcome) {
        CommonTableExpression<?> ctids = name("ctids").as(select(Sql.parameter("ctids", Sql.TID.array())));
        Condition claimed = Sql.CTID.eq(any(field("(TABLE ctids)").cast(Sql.TID.array())));
        if (historySlot == 0) {
            return with(ctids).delete(Sql.segment(segment)).where(claimed);
        }
        // Both parts have one snapshot, and reading the rows again is quicker than having the DELETE return them.
        Select<?> rows = historyRow(outcome, Sql.parameter("slot", SMALLINT))
                .from(Sql.segment(segment))
                .where(claimed);
        return with(
                        ctids,
                        name("copied")
                                .as(insertInto(queue.history()).select(rows).returningResult(inline(1))))
                .delete(Sql.segment(segment))
                .where(claimed);
    }

    private void park(String segment, List<Marks.Parking> events) {
        String ctids =
                ArrayText.ofCtids(events.stream().map(Marks.Parking::event).toList());
        CommonTableExpression<?> moved = name("moved")
                .as(deleteFrom(Sql.segment(segment))
                        .where(Sql.CTID.eq(any(Sql.opaque(val(ctids), Sql.TID.array()))))
                        .returningResult(EVENT_COLUMNS));
        Field<Long> id = field(name("mark_id"), BIGINT);
        Field<String> status = field(name("mark_status"), CLOB);
        Field<Integer> attempts = field(name("mark_attempts"), INTEGER);
        // Thousands of events often have one message, which is sent once.
        Map<@Nullable String, Integer> errors = new LinkedHashMap<>();
        Integer[] places = events.stream()
                .map(one -> errors.computeIfAbsent(one.error(), text -> errors.size() + 1))
                .toArray(Integer[]::new);
        Field<Integer> error = field(name("mark_error"), INTEGER);
        Field<byte[]> errorText = field(
                "({0})[{1}]",
                BLOB, val(errors.keySet().stream().map(ErrorText::stored).toArray(byte[][]::new)), error);
        Field<Long> delay = field(name("mark_delay"), BIGINT);
        Field<Boolean> awaitsRow = field(name("mark_awaits_row"), BOOLEAN);
        Table<?> marks = table(
                        "unnest({0})",
                        DSL.list(
                                val(events.stream().map(one -> one.event().id()).toArray(Long[]::new)),
                                val(events.stream()
                                        .map(one -> one.status().text())
                                        .toArray(String[]::new)),
                                val(events.stream().map(Marks.Parking::attempts).toArray(Integer[]::new)),
                                val(places),
                                val(events.stream()
                                        .map(one -> one.delay().toMillis())
                                        .toArray(Long[]::new)),
                                val(events.stream()
                                        .map(Marks.Parking::awaitsRow)
                                        .toArray(Boolean[]::new))))
                .as(table(name("marks")), id, status, attempts, error, delay, awaitsRow);

        Map<Field<?>, Field<?>> row = new LinkedHashMap<>();
        EVENT_COLUMNS.forEach(column -> row.put(parked.field(column.getName()), column));
        row.put(parked.ATTEMPTS, nullif(attempts, inline(-1)));
        row.put(parked.LAST_ERROR, coalesce(Sql.call("_from_utf8", CLOB, errorText), Sql.column(PENDING.LAST_ERROR)));
        row.put(parked.STATUS, status);
        row.put(parked.NEXT_ATTEMPT_AT, when(status.eq(Marks.Status.RETRYING.inSql()), Sql.afterMillis(delay)));
        row.put(parked.AWAITS_ROW, awaitsRow);
        // A FULL JOIN is always hashed. Another kind could be planned as a quadratic loop.
        transaction
                .sql()
                .with(moved)
                .insertInto(parked, row.keySet())
                .select(select(row.values()).from(moved).fullJoin(marks).on(id.eq(Sql.column(PENDING.ID))))
                .execute();
    }

    private Query supersede(Map<Long, Long> idByHash) {
        DeleteConditionStep<?> delete = deleteFrom(parked).where(earlier(idByHash));
        if (historySlot == 0) {
            return delete;
        }
        CommonTableExpression<?> moved = name("moved").as(delete.returningResult(parked.fields()));
        Condition hadFailed = Sql.column(parked.STATUS)
                .eq(Marks.Status.FAILED.inSql())
                .or(Sql.column(parked.ATTEMPTS).gt(0));
        return with(moved)
                .insertInto(queue.history())
                .select(historyRow(when(hadFailed, SUPERSEDED).otherwise(PROCESSED), val(historySlot))
                        .from(moved));
    }

    private Query hold(Map<Long, Long> idByHash, Marks.Status from) {
        return update(parked)
                .set(parked.STATUS, Marks.Status.HELD.inSql())
                .setNull(parked.NEXT_ATTEMPT_AT)
                .where(earlier(idByHash), parked.STATUS.eq(from.inSql()));
    }

    /** The parked events that come before the given id of their key. A look-up in JSON spares the planner a join. */
    private Condition earlier(Map<Long, Long> idByHash) {
        String json = idByHash.entrySet().stream()
                .map(entry -> "\"" + entry.getKey() + "\":" + entry.getValue())
                .collect(Collectors.joining(",", "{", "}"));
        Field<Long> id = DSL.jsonbGetAttribute(Sql.opaque(val(json), JSONB), parked.KEY_HASH.cast(CLOB))
                .cast(BIGINT);
        return parked.KEY_HASH.eq(any(hashes(idByHash))).and(parked.ID.lt(id));
    }

    private static Field<Long[]> hashes(Map<Long, Long> idByHash) {
        return Sql.opaque(val(ArrayText.of(idByHash.keySet(), Long::longValue)), BIGINT.array());
    }

    /** A select list for the columns of the history table, from those of an event. */
    private static SelectSelectStep<Record> historyRow(Field<String> outcome, Field<Short> slot) {
        Map<Field<?>, Field<?>> added =
                Map.of(HISTORY.OUTCOME, outcome, HISTORY.SLOT, slot, HISTORY.PROCESSED_AT, Sql.NOW);
        return select(Stream.of(HISTORY.fields())
                .map(column -> added.getOrDefault(column, Sql.column(column)))
                .toList());
    }

    private void updateLanes(Marks marks, List<Lane> lanes) {
        Set<Short> changed = new HashSet<>();
        marks.parked().forEach(one -> changed.add(one.event().lane()));
        marks.keyChanges().forEach(one -> changed.add(one.event().lane()));
        LaneTable table = queue.lanes();
        if (!changed.isEmpty()) {
            // A new version of the row makes an operator with an older snapshot fail, rather than miss parked events.
            transaction
                    .sql()
                    .update(table)
                    .set(table.CRASHES, table.CRASHES)
                    .where(table.LANE_.in(changed))
                    .execute();
        }
        for (Lane lane : lanes) {
            if (lane.crashes() > 0 && marks.size() > 0) {
                lowerCrashCount(lane, marks);
            }
        }
    }

    /** The count returns to zero once all events that the crashed claim may have had are marked. */
    private void lowerCrashCount(Lane lane, Marks marks) {
        LaneTable table = queue.lanes();
        long marked = Stream.of(
                        marks.processed().stream(),
                        marks.skipped().stream(),
                        marks.parked().stream().map(Marks.Parking::event))
                .flatMap(events -> events)
                .filter(event -> event.lane() == lane.number())
                .count();
        Field<Integer> left = greatest(table.SUSPECT_ROWS.minus(marked), inline(0));
        transaction
                .sql()
                .update(table)
                .set(table.SUSPECT_ROWS, left)
                .set(
                        table.CRASHES,
                        when(left.gt(0), Math.min(lane.crashes(), Lane.CRASHES_TO_CLAIM_SINGLY))
                                .otherwise(0))
                .where(table.LANE_.eq(lane.number()))
                .execute();
    }
}
