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
import static org.jooq.impl.SQLDataType.CLOB;
import static org.jooq.impl.SQLDataType.SMALLINT;

import dev.rowpost.api.Failure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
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
import org.jooq.Select;
import org.jspecify.annotations.Nullable;

/**
 * Writes a claim's marks. The usual claim only moves rows to history, in the same request as its commit.
 * Any other statement sends those moves first, so a release doesn't meet the events that were delivered.
 *
 * @param historySlot null if the queue keeps no history
 * @param anyParked whether the claim's lanes had a parked event
 */
record MarkWriter(
        Transaction transaction,
        QueueTables queue,
        @Nullable Short historySlot,
        boolean anyParked) {
    private static final String PROCESSED = "p";
    private static final String SKIPPED = "k";
    private static final String MARK = """
            {"id": %s, "lane": %s, "is_parked": %s, "status": "%s", "reason": "%s", "attempts": %s, "delay_ms": %s,
             "route": %s, "last_error": %s, "cause": %s, "advice": %s, "fix": %s}""";
    private static final String WITH_ROUTES = """
            unnest({0}, string_to_array({1}, ';')) routes (utf8, places), rowpost._from_utf8(utf8) sent_on,
            LATERAL (SELECT * FROM {2} WHERE ctid = ANY ((SELECT places::tid[])::tid[]) OFFSET 0) event""";

    void write(Marks marks, List<Lane> lanes) {
        moveToHistory(marks.processed(), PROCESSED, marks.routes());
        moveToHistory(marks.skipped(), SKIPPED, marks.routes());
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
        if (anyParked || !marks.parked().isEmpty()) {
            advanceRoutes(done, marks);
        }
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

    /** The routes, and for each the text of an array with its events' places. An event that was skipped may have no route. */
    private static Map<String, String> byRoute(List<ClaimedEvent> events, Map<Long, String> routes) {
        Map<Optional<String>, List<ClaimedEvent>> groups =
                events.stream().collect(Collectors.groupingBy(event -> Optional.ofNullable(routes.get(event.id()))));
        return new HashMap<>(Map.of(
                "routes",
                Sql.utf8Text(groups.keySet().stream().<@Nullable String>map(route -> route.orElse(null))),
                "ctids by route",
                groups.values().stream().map(Sql::ctidsText).collect(Collectors.joining(";"))));
    }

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

    private void advanceRoutes(List<ClaimedEvent> done, Marks marks) {
        Set<String> busy = marks.parked().stream()
                .filter(mark -> mark.state() == State.SINK_BUSY)
                .map(Mark.Parked::route)
                .filter(Objects::nonNull)
                .collect(Collectors.toSet());
        List<String> took = new ArrayList<>();
        for (ClaimedEvent event : done) {
            String route = marks.routes().isEmpty() ? null : marks.routes().get(event.id());
            if (event.parkedRoute() != null) {
                took.add(event.parkedRoute());
            } else if (route != null && busy.contains(route)) {
                took.add(route);
            }
        }
        List<Mark.Parked> routed = new ArrayList<>();
        for (Mark.Parked mark : marks.parked()) {
            if (mark.state() == State.ENDPOINT_DISABLED) {
                took.add(Objects.requireNonNull(mark.route())); // The route's waiting events are to fail too.
            } else if (mark.route() != null) {
                routed.add(mark);
            }
        }
        if (!took.isEmpty() || !routed.isEmpty()) {
            // A busy route that has just taken events has room again.
            Set<String> moving = Set.copyOf(took);
            Field<?> waits = Sql.array(
                    BIGINT,
                    routed,
                    mark -> mark.state() == State.ROUTE_DOWN
                                    || (mark.state() == State.SINK_BUSY && !moving.contains(mark.route()))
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

    private static Field<?> utf8(Stream<@Nullable String> texts) {
        return cast(val(Sql.utf8Text(texts)), BLOB.array());
    }
}
