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
import static org.jooq.impl.SQLDataType.CLOB;
import static org.jooq.impl.SQLDataType.INTEGER;
import static org.jooq.impl.SQLDataType.SMALLINT;

import dev.rowpost.queue.jooq.tables.PendingTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jooq.Field;
import org.jooq.Query;
import org.jooq.Select;
import org.jooq.SelectJoinStep;
import org.jooq.impl.DSL;

/** The events that a claim is going to read. They are found without a lock, so their size is known before any is in memory. */
public final class FoundEvents {
    private static final PendingTable EVENT = OpenSegments.EVENT;
    private static final List<Field<?>> PLACE = List.of(EVENT.ID, EVENT.SIZE, EVENT.CAPTURE_ID, Sql.TABLEOID, Sql.CTID);
    private static final Field<Integer[]> CAPTURES = field(name("found", "captures"), INTEGER.array());

    /** In a sample, another table gets this many turns for each one of a table whose events all fail. */
    private static final int TURNS_PER_FAILING_TURN = 8;

    /** Those in one segment. */
    record InSegment(String segment, int count, long bytes, String ctids, ClaimContext context) {}

    private final List<InSegment> segments;

    private FoundEvents(List<InSegment> segments) {
        this.segments = segments;
    }

    static Optional<FoundEvents> find(Transaction transaction, OpenSegments open, List<Lane> lanes, ClaimPlan plan) {
        if (plan.sample()) {
            // It goes by size, so that one large event doesn't crowd out the other keys.
            return run(
                    transaction, open, lanes, plan, "find sample", () -> upToBytes(sample(open), EVENT.SIZE, EVENT.ID));
        }
        // Sorting the events and keeping a running sum cost as much as finding them, and most claims need neither.
        Optional<FoundEvents> found = (long) plan.maxEventsPerLane() * lanes.size() <= plan.maxEvents()
                ? run(transaction, open, lanes, plan, "find heads", () -> heads(open, PLACE))
                : run(transaction, open, lanes, plan, "find oldest", () -> oldest(open));
        return found.isPresent() && found.get().bytes() > plan.maxBytes()
                ? run(transaction, open, lanes, plan, "find oldest bytes", () -> upToBytes(oldest(open), EVENT.ID))
                : found;
    }

    private static Optional<FoundEvents> run(
            Transaction transaction,
            OpenSegments open,
            List<Lane> lanes,
            ClaimPlan plan,
            String name,
            Supplier<Select<?>> events) {
        RenderedQuery query = open.render(name, () -> withContext(open, bySegment(events.get())));
        List<InSegment> segments = transaction
                .prepared()
                .fetch(
                        query,
                        Map.of(
                                "lanes",
                                ArrayText.of(lanes, Lane::number),
                                "per lane",
                                plan.maxEventsPerLane(),
                                "events",
                                plan.maxEvents(),
                                "bytes",
                                plan.maxBytes(),
                                "event bytes",
                                plan.maxEventBytes(),
                                "failing",
                                ArrayText.of(plan.failingCaptures(), Integer::longValue)),
                        row -> new InSegment(
                                row.getString("segment"),
                                row.getInt("count"),
                                row.getLong("bytes"),
                                row.getString("ctids"),
                                ClaimContext.of(row, open)));
        return segments.isEmpty() ? Optional.empty() : Optional.of(new FoundEvents(segments));
    }

    public ClaimContext context() {
        return segments.stream()
                .map(InSegment::context)
                .reduce(ClaimContext::plus)
                .orElseThrow();
    }

    public int count() {
        return segments.stream().mapToInt(InSegment::count).sum();
    }

    /** The size of the images that will be read. */
    public long bytes() {
        return segments.stream().mapToLong(InSegment::bytes).sum();
    }

    List<InSegment> segments() {
        return segments;
    }

    private static Select<?> oldest(OpenSegments open) {
        return heads(open, PLACE).orderBy(EVENT.ID).limit(Sql.parameter("events", INTEGER));
    }

    /** The first events of some keys. Tables take turns, and each gives its oldest keys, its newest and random ones. */
    private static Select<?> sample(OpenSegments open) {
        List<Field<?>> columns = new ArrayList<>(PLACE);
        columns.add(EVENT.KEY_HASH);
        Select<?> firstOfEachKey = select(columns)
                .distinctOn(EVENT.KEY_HASH)
                .from(heads(open, columns).asTable(EVENT))
                .orderBy(EVENT.KEY_HASH, EVENT.ID);
        Field<Integer> fromOldest =
                rowNumber().over(partitionBy(EVENT.CAPTURE_ID).orderBy(EVENT.ID));
        Field<Integer> keys = DSL.count().over(partitionBy(EVENT.CAPTURE_ID));
        Field<Integer> turn = least(fromOldest, keys.minus(fromOldest).plus(inline(1)), keys.times(rand()));
        Field<Integer> weight = DSL.when(
                        EVENT.CAPTURE_ID.eq(DSL.any(Sql.parameter("failing", INTEGER.array()))),
                        inline(TURNS_PER_FAILING_TURN))
                .otherwise(inline(1));
        return select(PLACE)
                .from(firstOfEachKey.asTable(EVENT))
                .orderBy(turn.times(weight), rand())
                .limit(Sql.parameter("events", INTEGER));
    }

    /** The oldest events of each claimed lane. */
    private static SelectJoinStep<?> heads(OpenSegments open, List<Field<?>> columns) {
        Field<Short> lane = field(name("claimed", "lane"), SMALLINT);
        Select<?> oldestOfLane = select(columns)
                .from(open.table())
                .where(EVENT.LANE.eq(lane))
                .orderBy(EVENT.ID)
                .limit(Sql.parameter("per lane", INTEGER));
        return select(columns)
                .from(
                        unnest(Sql.parameter("lanes", SMALLINT.array())).as("claimed", "lane"),
                        lateral(oldestOfLane.asTable(EVENT)));
    }

    /** Keeps the events, in this order, until they have reached the limit on bytes. */
    private static Select<?> upToBytes(Select<?> events, Field<?>... order) {
        Field<Long> bytesBefore = sum(EVENT.SIZE)
                .over(orderBy(order).rowsUnboundedPreceding())
                .minus(EVENT.SIZE)
                .coerce(BIGINT)
                .as("bytes_before");
        return select(PLACE)
                .from(select(PLACE)
                        .select(bytesBefore)
                        .from(events.asTable(EVENT))
                        .asTable(EVENT))
                .where(bytesBefore.lt(Sql.parameter("bytes", BIGINT)));
    }

    private static Select<?> bySegment(Select<?> events) {
        return select(
                        field("(SELECT relname FROM pg_class WHERE oid = event.tableoid)")
                                .as("segment"),
                        DSL.count().cast(INTEGER).as("count"),
                        sum(EVENT.SIZE)
                                .filterWhere(EVENT.SIZE.le(
                                        Sql.parameter("event bytes", BIGINT).coerce(INTEGER)))
                                .as("bytes"),
                        arrayAgg(Sql.CTID).cast(CLOB).as("ctids"),
                        DSL.arrayAggDistinct(EVENT.CAPTURE_ID).as(CAPTURES.getUnqualifiedName()))
                .from(events.asTable(EVENT))
                .groupBy(Sql.TABLEOID);
    }

    private static Query withContext(OpenSegments open, Select<?> bySegment) {
        return select(ClaimContext.columns(open, CAPTURES))
                .select(bySegment.asTable("found").asterisk())
                .from(bySegment.asTable("found"))
                .join(QUEUE)
                .on(QUEUE.ID.eq(inline(open.queue().id())));
    }
}
