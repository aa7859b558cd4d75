package dev.rowpost.queue;

import static dev.rowpost.queue.jooq.Tables.QUEUE;
import static org.jooq.impl.DSL.arrayAgg;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.lateral;
import static org.jooq.impl.DSL.least;
import static org.jooq.impl.DSL.name;
import static org.jooq.impl.DSL.orderBy;
import static org.jooq.impl.DSL.partitionBy;
import static org.jooq.impl.DSL.rand;
import static org.jooq.impl.DSL.rowNumber;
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

/** Finds the events that a claim's plan asks for in its lanes. */
record EventFinder(Transaction transaction, OpenSegments open, List<Lane> lanes, ClaimPlan plan, boolean anyDue) {
    private static final PendingTable EVENT = OpenSegments.EVENT;
    private static final List<Field<?>> COLUMNS =
            List.of(EVENT.ID, EVENT.KEY_HASH, EVENT.SIZE, EVENT.CAPTURE_ID, Sql.TABLEOID, Sql.CTID);

    /** Whether a parked event only fills the room that the pending ones have left. */
    private static final Field<Boolean> FILLS = field(name("fills"), BOOLEAN);

    private static final Field<Integer[]> CAPTURES = field(name("found", "captures"), INTEGER.array());

    /** In a sample, another table gets this many turns for each one of a table whose events all fail. */
    private static final int TURNS_PER_FAILING_TURN = 8;

    Optional<FoundEvents> find() {
        if (plan.kind() == ClaimPlan.Kind.SAMPLE) {
            // It goes by size, so that one large event doesn't crowd out the other keys.
            return run("find sample", () -> upToBytes(sample(), EVENT.SIZE, EVENT.ID));
        }
        if (plan.kind() == ClaimPlan.Kind.ANSWERED) {
            return run("find answered", () -> upToBytes(answered(), EVENT.ID));
        }
        if (plan.kind() == ClaimPlan.Kind.CUT) {
            // It is wanted only if it has all events, so their order doesn't matter.
            return run("find any", () -> heads().limit(Sql.parameter("events", INTEGER)));
        }
        // Sorting the events and keeping a running sum cost as much as finding them, and most claims need neither.
        Optional<FoundEvents> found = (long) plan.maxEventsPerLane() * lanes.size() <= plan.maxEvents()
                ? run("find heads", this::heads)
                : run("find oldest", this::oldest);
        return found.isPresent() && found.get().bytes() > plan.maxBytes()
                ? run("find oldest bytes", () -> upToBytes(oldest(), FILLS, EVENT.ID))
                : found;
    }

    private Optional<FoundEvents> run(String name, Supplier<Select<?>> events) {
        RenderedQuery query =
                open.render(name + (anyDue ? " with due ones" : ""), () -> withContext(byTable(events.get())));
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

    private Select<?> oldest() {
        return heads().orderBy(FILLS, EVENT.ID).limit(Sql.parameter("events", INTEGER));
    }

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

    /** The first events of some keys. Tables take turns, and each gives its oldest keys, its newest and random ones. */
    private Select<?> sample() {
        Select<?> firstOfEachKey = select(COLUMNS)
                .distinctOn(EVENT.KEY_HASH)
                .from(heads().asTable(EVENT))
                .orderBy(EVENT.KEY_HASH, EVENT.ID);
        Field<Integer> fromOldest =
                rowNumber().over(partitionBy(EVENT.CAPTURE_ID).orderBy(EVENT.ID));
        Field<Integer> keys = DSL.count().over(partitionBy(EVENT.CAPTURE_ID));
        Field<Integer> turn = least(fromOldest, keys.minus(fromOldest).plus(inline(1)), keys.times(rand()));
        Field<Integer> weight = DSL.when(
                        EVENT.CAPTURE_ID.eq(DSL.any(Sql.parameter("failing", INTEGER.array()))),
                        inline(TURNS_PER_FAILING_TURN))
                .otherwise(inline(1));
        return select(COLUMNS)
                .from(firstOfEachKey.asTable(EVENT))
                .orderBy(turn.times(weight), rand())
                .limit(Sql.parameter("events", INTEGER));
    }

    /** Each lane's next events: up to {@code dueFirst} parked ones that are due, then pending ones, then more due ones if there is room. */
    private SelectJoinStep<?> heads() {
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

    private Query withContext(Select<?> byTable) {
        return select(FoundEvents.columns(open, CAPTURES))
                .select(byTable.asTable("found").asterisk())
                .from(byTable.asTable("found"))
                .join(QUEUE)
                .on(QUEUE.ID.eq(inline(open.queue().id())));
    }
}
