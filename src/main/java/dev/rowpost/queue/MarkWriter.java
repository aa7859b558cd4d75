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

import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.CommonTableExpression;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.JSONB;
import org.jooq.Query;
import org.jspecify.annotations.Nullable;

/** Writes a claim's marks. The usual claim only moves rows to history, in the same request as its commit. */
final class MarkWriter {
    private final Transaction transaction;
    private final QueueTables queue;
    private final short historySlot;

    MarkWriter(Transaction transaction, QueueTables queue, short historySlot) {
        this.transaction = transaction;
        this.queue = queue;
        this.historySlot = historySlot;
    }

    void write(Marks marks, List<Lane> lanes) {
        moveToHistory(marks.processed(), "p");
        moveToHistory(
                marks.events().stream().filter(Mark.Skipped.class::isInstance).map(Mark::event), "k");
        List<Mark.Parked> parked = marks.parked().toList();
        if (!parked.isEmpty()) {
            park(parked);
        }
        marks.keyChanges().stream()
                .collect(Collectors.groupingBy(
                        Marks.KeyChange::action,
                        TreeMap::new,
                        Collectors.mapping(Marks.KeyChange::event, Collectors.toList())))
                .forEach((action, events) -> transaction.call(
                        "_change_keys",
                        queue.id(),
                        action.name(),
                        Sql.array(SMALLINT, events, ClaimedEvent::lane),
                        Sql.array(BIGINT, events, ClaimedEvent::keyHash),
                        Sql.array(BIGINT, events, ClaimedEvent::id)));
        advanceRoutes(
                marks.events().stream().filter(mark -> routeOf(mark) != null).toList());
        if (!parked.isEmpty() || lanes.stream().anyMatch(lane -> lane.crashes() > 0)) {
            Field<?> marked =
                    Sql.array(SMALLINT, marks.events(), mark -> mark.event().lane());
            transaction.call("_note_marked", queue.id(), marked, Lane.CRASHES_TO_CLAIM_SINGLY);
        }
    }

    /** The parked table's name comes first, as its events do in their keys. So a key's {@code processed_at} never falls. */
    private void moveToHistory(Stream<ClaimedEvent> events, String outcome) {
        events.collect(Collectors.groupingBy(ClaimedEvent::table, TreeMap::new, Collectors.toList()))
                .forEach((table, ofTable) -> transaction
                        .prepared()
                        .defer(
                                RenderedQuery.once(
                                        () -> moveQuery(table, outcome), "move", table, outcome, historySlot == 0),
                                Map.of("ctids", Sql.ctidsText(ofTable), "slot", historySlot)));
    }

    private Query moveQuery(String table, String outcome) {
        CommonTableExpression<?> ctids = name("ctids").as(select(Sql.parameter("ctids", Sql.TID.array())));
        Condition claimed = Sql.CTID.eq(any(field("(TABLE ctids)").cast(Sql.TID.array())));
        if (historySlot == 0) {
            return with(ctids).delete(Sql.only(table)).where(claimed);
        }
        Map<Field<?>, Field<?>> row = new LinkedHashMap<>();
        (queue.isParked(table) ? PARKED : PENDING)
                .fieldStream()
                .map(Sql::column)
                .filter(column -> HISTORY.field(column.getName()) != null)
                .forEach(column -> row.put(column, column));
        row.put(Sql.column(HISTORY.OUTCOME), inline(outcome));
        row.put(Sql.column(HISTORY.SLOT), Sql.parameter("slot", SMALLINT));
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
        StringJoiner json = new StringJoiner(",", "[", "]");
        for (Mark.Parked mark : marks) {
            Map<String, @Nullable Object> members = new HashMap<>(Map.of(
                    "id",
                    mark.event().id(),
                    "lane",
                    mark.event().lane(),
                    "is_parked",
                    mark.event().parked() != null,
                    "status",
                    '"' + mark.state().status() + '"',
                    "reason",
                    '"' + mark.state().reason() + '"',
                    "attempts",
                    mark.attempts()));
            members.put("delay_ms", mark.delay() == null ? null : mark.delay().toMillis());
            members.put("route", position(mark.route(), texts));
            if (mark.failure() != null) {
                members.put(
                        "last_error", position(ErrorText.clean(mark.failure().message()), texts));
                members.put("cause", position(ErrorText.clean(mark.failure().cause()), texts));
                members.put("advice", position(ErrorText.clean(mark.failure().advice()), texts));
                members.put("fix", position(mark.failure().fix(), texts));
            }
            json.add(members.entrySet().stream()
                    .map(member -> '"' + member.getKey() + "\":" + member.getValue())
                    .collect(Collectors.joining(",", "{", "}")));
        }
        transaction.call("_park", queue.id(), JSONB.valueOf(json.toString()), utf8(texts.keySet().stream()));
    }

    private static @Nullable Integer position(@Nullable String text, Map<String, Integer> texts) {
        return text == null ? null : texts.computeIfAbsent(text, added -> texts.size());
    }

    private void advanceRoutes(List<Mark> marks) {
        if (!marks.isEmpty()) {
            transaction.call(
                    "_advance_routes",
                    queue.id(),
                    utf8(marks.stream().map(MarkWriter::routeOf)),
                    marks.stream().map(mark -> !(mark instanceof Mark.Parked)).toArray(Boolean[]::new),
                    Sql.array(BIGINT, marks, MarkWriter::millisToProbe));
        }
    }

    private static @Nullable String routeOf(Mark mark) {
        return mark instanceof Mark.Parked parked && parked.route() != null
                ? parked.route()
                : mark.event().parkedRoute();
    }

    private static long millisToProbe(Mark mark) {
        return mark instanceof Mark.Parked parked && parked.state() == State.ROUTE_DOWN
                ? Objects.requireNonNull(parked.delay()).toMillis()
                : 0;
    }

    /** As {@code bytea[]}. jOOQ would write an empty element of that as nothing. */
    private static Field<?> utf8(Stream<@Nullable String> texts) {
        return cast(
                val(texts.map(text ->
                                "\\\\x" + HexFormat.of().formatHex(Objects.requireNonNull(ErrorText.stored(text))))
                        .collect(Collectors.joining(",", "{", "}"))),
                BLOB.array());
    }
}
