package dev.rowpost.queue;

import static dev.rowpost.queue.jooq.Tables.HISTORY;
import static dev.rowpost.queue.jooq.Tables.PARKED;
import static dev.rowpost.queue.jooq.Tables.PENDING;
import static org.jooq.impl.DSL.any;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.insertInto;
import static org.jooq.impl.DSL.name;
import static org.jooq.impl.DSL.select;
import static org.jooq.impl.DSL.with;
import static org.jooq.impl.SQLDataType.BIGINT;
import static org.jooq.impl.SQLDataType.BLOB;
import static org.jooq.impl.SQLDataType.CLOB;
import static org.jooq.impl.SQLDataType.SMALLINT;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.CommonTableExpression;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Query;
import org.jooq.Select;
import org.jspecify.annotations.Nullable;

/**
 * Writes a claim's marks. The usual claim only moves rows to history. Those moves are deferred: they are sent with the
 * claim's next statement, which is usually its commit. So they always run before a release, which must not find the
 * delivered events still parked.
 *
 * @param historySlot the history segment to write to, or null if the queue keeps no history
 * @param anyParked whether the claim's lanes had a parked event
 */
record MarkWriter(
        Transaction transaction,
        QueueTables queue,
        @Nullable Short historySlot,
        boolean anyParked) {
    private static final String PROCESSED = "p";
    private static final String SKIPPED = "k";
    private static final String WITH_ROUTES = """
            unnest({0}, string_to_array({1}, ';')) routes (utf8, places), rowpost._from_utf8(utf8) sent_on,
            LATERAL (SELECT * FROM {2} WHERE ctid = ANY ((SELECT places::tid[])::tid[]) OFFSET 0) event""";

    void write(Marks marks, List<Lane> lanes) {
        moveToHistory(marks.processed(), PROCESSED, marks.routes());
        moveToHistory(marks.skipped(), SKIPPED, marks.routes());
        if (!marks.parked().isEmpty()) {
            new ParkWriter(transaction, queue).park(marks.parked());
        }
        marks.keyChanges().forEach(this::changeKeys);
        List<ClaimedEvent> done = marks.skipped().isEmpty()
                ? marks.processed()
                : Stream.concat(marks.processed().stream(), marks.skipped().stream())
                        .toList();
        if (anyParked || !marks.parked().isEmpty()) {
            new ParkWriter(transaction, queue).advanceRoutes(done, marks);
        }
        if (!marks.parked().isEmpty() || lanes.stream().anyMatch(lane -> lane.crashes() > 0)) {
            updateCrashCounts(done, marks);
        }
    }

    /**
     * Makes one statement for each table that the events are in. Sorting by name puts the parked table first. Its events
     * are the older ones of their keys, so {@code processed_at} never goes back within a key.
     */
    private void moveToHistory(List<ClaimedEvent> events, String outcome, Map<Long, String> routes) {
        boolean routed = !routes.isEmpty() && historySlot != null;
        new TreeMap<>(events.stream().collect(Collectors.groupingBy(ClaimedEvent::table))).forEach((table, ofTable) -> {
            RenderedQuery move = RenderedQuery.once(
                    () -> moveQuery(table, outcome, routed), table, outcome, routed, "move to " + historySlot);
            Map<String, String> values = routed ? byRoute(ofTable, routes) : new HashMap<>();
            values.put("ctids", Sql.ctidsText(ofTable));
            transaction.prepared().defer(move, values);
        });
    }

    /** Deletes the rows at the given {@code ctid}s, and inserts them into history if the queue keeps any. */
    private Query moveQuery(String table, String outcome, boolean routed) {
        CommonTableExpression<?> ctids = name("ctids").as(select(Sql.parameter("ctids", Sql.TID.array())));
        Condition claimed = Sql.CTID.eq(any(field("(TABLE ctids)").cast(Sql.TID.array())));
        if (historySlot == null) {
            return with(ctids).delete(Sql.only(table)).where(claimed);
        }
        Map<Field<?>, Field<?>> row = new LinkedHashMap<>();
        (queue.isParked(table) ? PARKED : PENDING)
                .fieldStream()
                .map(Sql::column)
                .filter(column -> HISTORY.field(column.getName()) != null)
                .forEach(column -> row.put(column, column));
        row.put(Sql.column(HISTORY.OUTCOME), inline(outcome));
        row.put(Sql.column(HISTORY.SLOT), inline(historySlot));
        row.put(Sql.column(HISTORY.PROCESSED_AT), Sql.NOW);
        if (routed) {
            row.put(Sql.column(HISTORY.ROUTE), field(name("sent_on")));
        }
        Select<?> rows = routed
                ? select(row.values())
                        .from(
                                WITH_ROUTES,
                                Sql.parameter("routes", BLOB.array()),
                                Sql.parameter("ctids by route", CLOB),
                                Sql.only(table))
                : select(row.values()).from(Sql.only(table)).where(claimed);
        // Both parts have one snapshot, and reading the rows again is quicker than having the DELETE return them.
        CommonTableExpression<?> copied = name("copied")
                .as(insertInto(queue.history(), row.keySet()).select(rows).returningResult(inline(1)));
        return with(ctids, copied).delete(Sql.only(table)).where(claimed);
    }

    /** Holds or releases other events of these events' keys. */
    private void changeKeys(Marks.Action action, List<ClaimedEvent> events) {
        transaction.call(
                "_change_keys",
                queue.id(),
                action.name(),
                Sql.array(SMALLINT, events, ClaimedEvent::lane),
                Sql.array(BIGINT, events, ClaimedEvent::keyHash),
                Sql.array(BIGINT, events, ClaimedEvent::id));
    }

    /** A lane's crash count returns to zero once all events that the crashed claim may have had are marked. */
    private void updateCrashCounts(List<ClaimedEvent> done, Marks marks) {
        List<ClaimedEvent> all = Stream.concat(
                        done.stream(), marks.parked().stream().map(Mark::event))
                .toList();
        transaction.call(
                "_note_marked", queue.id(), Sql.array(SMALLINT, all, ClaimedEvent::lane), Lane.CRASHES_TO_CLAIM_SINGLY);
    }

    /** The parameters of {@link #WITH_ROUTES}: the routes, and each one's {@code ctid}s. A skipped event may have no route. */
    private static Map<String, String> byRoute(List<ClaimedEvent> events, Map<Long, String> routes) {
        Map<Optional<String>, List<ClaimedEvent>> groups =
                events.stream().collect(Collectors.groupingBy(event -> Optional.ofNullable(routes.get(event.id()))));
        return new HashMap<>(Map.of(
                "routes",
                Sql.utf8Text(groups.keySet().stream().<@Nullable String>map(route -> route.orElse(null))),
                "ctids by route",
                groups.values().stream().map(Sql::ctidsText).collect(Collectors.joining(";"))));
    }
}
