package dev.rowpost.queue;

import static dev.rowpost.queue.jooq.Tables.QUEUE;
import static org.jooq.impl.DSL.arrayAgg;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.lateral;
import static org.jooq.impl.DSL.name;
import static org.jooq.impl.DSL.orderBy;
import static org.jooq.impl.DSL.select;
import static org.jooq.impl.DSL.sum;
import static org.jooq.impl.DSL.unnest;
import static org.jooq.impl.SQLDataType.BIGINT;
import static org.jooq.impl.SQLDataType.BOOLEAN;
import static org.jooq.impl.SQLDataType.CLOB;
import static org.jooq.impl.SQLDataType.INTEGER;
import static org.jooq.impl.SQLDataType.SMALLINT;

import dev.rowpost.queue.jooq.tables.ParkedTable;
import dev.rowpost.queue.jooq.tables.PendingTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jooq.Field;
import org.jooq.Query;
import org.jooq.Record;
import org.jooq.Select;
import org.jooq.SelectJoinStep;
import org.jooq.SelectLimitStep;
import org.jooq.impl.DSL;

/**
 * Finds the next events of a claim's lanes: where they are, and how large. It neither locks nor reads them.
 *
 * @param open the segments that may have events
 * @param anyDue whether a parked event is due. If none is, the query looks only at pending events.
 */
record EventFinder(Transaction transaction, OpenSegments open, List<Lane> lanes, ClaimPlan plan, boolean anyDue) {
    private static final PendingTable EVENT = OpenSegments.EVENT;
    static final List<Field<?>> COLUMNS =
            List.of(EVENT.ID, EVENT.KEY_HASH, EVENT.SIZE, EVENT.CAPTURE_ID, Sql.TABLEOID, Sql.CTID);

    /** True for a parked event that is taken only if the pending events leave room. */
    private static final Field<Boolean> FILLS = field(name("fills"), BOOLEAN);

    private static final Field<Integer[]> CAPTURES = field(name("found", "captures"), INTEGER.array());

    /** Returns nothing if the lanes have no event. */
    Optional<FoundEvents> find() {
        return switch (plan.kind()) {
            case OLDEST, FATAL -> findOldest();
            // Small events come first, so that one large event doesn't crowd out the other keys.
            case SAMPLE -> run("find sample", () -> upToBytes(SampleQuery.of(nextInEachLane()), EVENT.SIZE, EVENT.ID));
            case ANSWERED -> run("find answered", () -> upToBytes(answered(), EVENT.ID));
            // The caller uses the result only if it has all pending events, so their order doesn't matter.
            case CUT -> run("find any", () -> nextInEachLane().limit(Sql.parameter("events", INTEGER)));
        };
    }

    /** Sorts the events and sums their sizes only if a limit needs it. That costs as much as finding them. */
    private Optional<FoundEvents> findOldest() {
        Optional<FoundEvents> found = (long) plan.maxEventsPerLane() * lanes.size() <= plan.maxEvents()
                ? run("find next in each lane", this::nextInEachLane)
                : run("find oldest", this::oldest);
        return found.isPresent() && found.get().bytes() > plan.maxBytes()
                ? run("find oldest bytes", () -> upToBytes(oldest(), FILLS, EVENT.ID))
                : found;
    }

    /**
     * Each lane's oldest pending events. If parked events are due, up to {@code dueFirst} of them come before those, and
     * the rest after them. So neither retries nor new events can keep the others waiting.
     */
    private SelectJoinStep<?> nextInEachLane() {
        Field<Short> lane = field(name("claimed", "lane"), SMALLINT);
        Field<Integer> perLane = Sql.parameter("per lane", INTEGER);
        Field<Integer> dueFirst = Sql.parameter("due first", INTEGER);
        ParkedTable parked = open.queue().parked().as(EVENT.getName());
        Function<Boolean, SelectLimitStep<Record>> due = fills -> select(COLUMNS)
                .select(inline(fills).as(FILLS))
                .from(parked)
                .where(parked.LANE.eq(lane), parked.NEXT_ATTEMPT_AT.le(Sql.NOW))
                .orderBy(parked.NEXT_ATTEMPT_AT, parked.ID);
        Select<Record> pending = select(COLUMNS)
                .select(inline(false).as(FILLS))
                .from(open.table())
                .where(EVENT.LANE.eq(lane))
                .orderBy(EVENT.ID)
                .limit(perLane);
        Select<?> inTurn = due.apply(false)
                .limit(dueFirst)
                .unionAll(pending)
                .unionAll(due.apply(true).limit(perLane).offset(dueFirst));
        Select<?> next = anyDue ? DSL.selectFrom(inTurn.asTable(EVENT)).limit(perLane) : pending;
        return select(COLUMNS)
                .select(FILLS)
                .from(
                        unnest(Sql.parameter("lanes", SMALLINT.array())).as("claimed", "lane"),
                        lateral(next.asTable(EVENT)));
    }

    private Select<?> oldest() {
        return nextInEachLane().orderBy(FILLS, EVENT.ID).limit(Sql.parameter("events", INTEGER));
    }

    /** The query is rendered once and cached under its name. Each query takes the parameters that it needs. */
    private Optional<FoundEvents> run(String name, Supplier<Select<?>> events) {
        RenderedQuery query =
                open.render(name + (anyDue ? " with due ones" : ""), () -> withQueueState(byTable(events.get())));
        Map<String, Object> parameters = Map.ofEntries(
                Map.entry("lanes", Sql.arrayText(lanes, Lane::number)),
                Map.entry("per lane", plan.maxEventsPerLane()),
                Map.entry("due first", plan.dueFirst()),
                Map.entry("events", plan.maxEvents()),
                Map.entry("bytes", plan.maxBytes()),
                Map.entry("event bytes", plan.maxEventBytes()),
                Map.entry("failing", Sql.arrayText(plan.failingCaptures(), Integer::longValue)));
        List<FoundEvents> rows = transaction.prepared().fetch(query, parameters, row -> FoundEvents.of(row, open));
        return rows.stream().reduce(FoundEvents::plus);
    }

    /** Keeps the events, in this order, until they have reached the limit on bytes. */
    private static Select<?> upToBytes(Select<?> events, Field<?>... order) {
        Field<Long> bytesBefore = sum(EVENT.SIZE)
                .over(orderBy(order).rowsUnboundedPreceding())
                .minus(EVENT.SIZE)
                .coerce(BIGINT)
                .as("bytes_before");
        return select(COLUMNS)
                .from(select(COLUMNS)
                        .select(bytesBefore)
                        .from(events.asTable(EVENT))
                        .asTable(EVENT))
                .where(bytesBefore.lt(Sql.parameter("bytes", BIGINT)));
    }

    /** Gives one row for each segment, and one for the parked table, with the {@code ctid}s of the events there. */
    private static Select<?> byTable(Select<?> events) {
        return select(
                        field("(SELECT relname FROM pg_class WHERE oid = event.tableoid)")
                                .as("table"),
                        DSL.count().cast(INTEGER).as("count"),
                        sum(EVENT.SIZE)
                                .filterWhere(EVENT.SIZE.le(
                                        Sql.parameter("event bytes", BIGINT).coerce(INTEGER)))
                                .as("bytes"),
                        arrayAgg(Sql.CTID).cast(CLOB).as("ctids"),
                        DSL.max(EVENT.ID).as("last_id"),
                        DSL.arrayAggDistinct(EVENT.CAPTURE_ID).as(CAPTURES.getUnqualifiedName()))
                .from(events.asTable(EVENT))
                .groupBy(Sql.TABLEOID);
    }

    /** Adds the queue's state, so that it is read in the same snapshot as the events. */
    private Query withQueueState(Select<?> byTable) {
        return select(FoundEvents.columns(open, CAPTURES))
                .select(byTable.asTable("found").asterisk())
                .from(byTable.asTable("found"))
                .join(QUEUE)
                .on(QUEUE.ID.eq(inline(open.queue().id())));
    }

    /** The events whose requests outlasted an earlier claim, and whose leases have ended. */
    private Select<?> answered() {
        ParkedTable parked = open.queue().parked().as(EVENT.getName());
        return select(COLUMNS)
                .from(parked)
                .where(
                        parked.REASON.eq(inline(State.SLOW_REQUEST.reason())),
                        parked.LANE.eq(DSL.any(Sql.parameter("lanes", SMALLINT.array()))),
                        parked.NEXT_ATTEMPT_AT.le(Sql.NOW))
                .orderBy(EVENT.ID)
                .limit(Sql.parameter("events", INTEGER));
    }
}
