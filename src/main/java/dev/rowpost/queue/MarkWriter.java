package dev.rowpost.queue;

import static dev.rowpost.queue.jooq.Tables.HISTORY;
import static dev.rowpost.queue.jooq.Tables.PARKED;
import static dev.rowpost.queue.jooq.Tables.PENDING;
import static org.jooq.impl.DSL.any;
import static org.jooq.impl.DSL.cast;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.insertInto;
import static org.jooq.impl.DSL.name;
import static org.jooq.impl.DSL.select;
import static org.jooq.impl.DSL.val;
import static org.jooq.impl.DSL.with;
import static org.jooq.impl.SQLDataType.BIGINT;
import static org.jooq.impl.SQLDataType.BLOB;
import static org.jooq.impl.SQLDataType.SMALLINT;

import dev.rowpost.api.Failure;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.CommonTableExpression;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.JSONB;
import org.jooq.Query;
import org.jspecify.annotations.Nullable;

/**
 * Writes a claim's marks. The usual claim only moves rows to history, in the same request as its commit.
 * Any other statement sends those moves first, so a release doesn't meet the events that were delivered.
 *
 * @param historySlot null if the queue keeps no history
 */
record MarkWriter(
        Transaction transaction,
        QueueTables queue,
        @Nullable Short historySlot) {
    private static final String PROCESSED = "p";
    private static final String SKIPPED = "k";
    private static final String MARK = """
            {"id": %s, "lane": %s, "is_parked": %s, "status": "%s", "reason": "%s", "attempts": %s, "delay_ms": %s,
             "route": %s, "last_error": %s, "cause": %s, "advice": %s, "fix": %s}""";

    void write(Marks marks, List<Lane> lanes) {
        moveToHistory(marks.processed(), PROCESSED);
        moveToHistory(marks.skipped(), SKIPPED);
        if (!marks.parked().isEmpty()) {
            park(marks.parked());
        }
        marks.keyChanges()
                .forEach((action, events) -> transaction.call(
                        "_change_keys",
                        queue.id(),
                        action.name(),
                        Sql.array(SMALLINT, events, ClaimedEvent::lane),
                        Sql.array(BIGINT, events, ClaimedEvent::keyHash),
                        Sql.array(BIGINT, events, ClaimedEvent::id)));
        List<ClaimedEvent> done = marks.skipped().isEmpty()
                ? marks.processed()
                : Stream.concat(marks.processed().stream(), marks.skipped().stream())
                        .toList();
        advanceRoutes(done, marks.parked());
        if (!marks.parked().isEmpty() || lanes.stream().anyMatch(lane -> lane.crashes() > 0)) {
            List<ClaimedEvent> all = Stream.concat(
                            done.stream(), marks.parked().stream().map(Mark::event))
                    .toList();
            transaction.call(
                    "_note_marked",
                    queue.id(),
                    Sql.array(SMALLINT, all, ClaimedEvent::lane),
                    Lane.CRASHES_TO_CLAIM_SINGLY);
        }
    }

    /** The parked table's name comes first, as its events do in their keys. So a key's {@code processed_at} never falls. */
    private void moveToHistory(List<ClaimedEvent> events, String outcome) {
        new TreeMap<>(events.stream().collect(Collectors.groupingBy(ClaimedEvent::table))).forEach((table, ofTable) -> {
            RenderedQuery move =
                    RenderedQuery.once(() -> moveQuery(table, outcome), table, outcome, "move to " + historySlot);
            transaction.prepared().defer(move, Map.of("ctids", Sql.ctidsText(ofTable)));
        });
    }

    private Query moveQuery(String table, String outcome) {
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
        // Both parts have one snapshot, and reading the rows again is quicker than having the DELETE return them.
        CommonTableExpression<?> copied = name("copied")
                .as(insertInto(queue.history(), row.keySet())
                        .select(select(row.values()).from(Sql.only(table)).where(claimed))
                        .returningResult(inline(1)));
        return with(ctids, copied).delete(Sql.only(table)).where(claimed);
    }

    /** {@code R__fn_park.sql} has the format. No text of a sink's or a user's goes into the JSON. */
    private void park(List<Mark.Parked> marks) {
        Map<String, Integer> texts = new LinkedHashMap<>();
        Function<Optional<String>, String> position = text -> text.map(known ->
                        texts.computeIfAbsent(known, added -> texts.size()).toString())
                .orElse("null");
        StringJoiner json = new StringJoiner(",", "[", "]");
        for (Mark.Parked mark : marks) {
            Optional<Failure> failure = Optional.ofNullable(mark.failure());
            json.add(MARK.formatted(
                    mark.event().id(),
                    mark.event().lane(),
                    mark.event().parked() != null,
                    mark.state().status(),
                    mark.state().reason(),
                    mark.attempts(),
                    mark.delay() == null ? null : mark.delay().toMillis(),
                    position.apply(Optional.ofNullable(mark.route())),
                    position.apply(failure.map(Failure::message).map(ErrorText::clean)),
                    position.apply(failure.map(Failure::cause).map(ErrorText::clean)),
                    position.apply(failure.map(Failure::advice).map(ErrorText::clean)),
                    position.apply(failure.map(Failure::fix))));
        }
        transaction.call("_park", queue.id(), JSONB.valueOf(json.toString()), utf8(texts.keySet().stream()));
    }

    private void advanceRoutes(List<ClaimedEvent> done, List<Mark.Parked> parked) {
        List<String> took = done.stream()
                .map(ClaimedEvent::parkedRoute)
                .filter(Objects::nonNull)
                .toList();
        List<Mark.Parked> routed =
                parked.stream().filter(mark -> mark.route() != null).toList();
        if (!took.isEmpty() || !routed.isEmpty()) {
            Field<?> waits = Sql.array(
                    BIGINT,
                    routed,
                    mark -> mark.state() == State.ROUTE_DOWN
                            ? Objects.requireNonNull(mark.delay()).toMillis()
                            : 0);
            transaction.call(
                    "_advance_routes",
                    queue.id(),
                    utf8(took.stream()),
                    utf8(routed.stream().map(Mark.Parked::route)),
                    waits);
        }
    }

    /** As {@code bytea[]}. jOOQ would write an empty element of that as nothing. */
    private static Field<?> utf8(Stream<@Nullable String> texts) {
        Stream<String> elements =
                texts.map(text -> "\\\\x" + HexFormat.of().formatHex(Objects.requireNonNull(ErrorText.stored(text))));
        return cast(val(elements.collect(Collectors.joining(",", "{", "}"))), BLOB.array());
    }
}
