package dev.rowpost.queue;

import static org.jooq.impl.DSL.condition;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.lateral;
import static org.jooq.impl.DSL.name;
import static org.jooq.impl.DSL.select;
import static org.jooq.impl.DSL.selectOne;
import static org.jooq.impl.DSL.unnest;
import static org.jooq.impl.SQLDataType.BIGINT;
import static org.jooq.impl.SQLDataType.BOOLEAN;
import static org.jooq.impl.SQLDataType.CLOB;
import static org.jooq.impl.SQLDataType.INTEGER;
import static org.jooq.impl.SQLDataType.SMALLINT;

import dev.rowpost.api.Ending;
import dev.rowpost.api.SourceQuery;
import dev.rowpost.queue.jooq.tables.LaneTable;
import dev.rowpost.queue.jooq.tables.ParkedTable;
import dev.rowpost.queue.jooq.tables.PendingTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.Query;
import org.jooq.Select;
import org.jooq.exception.DataAccessException;
import org.jooq.impl.DSL;

/**
 * One transaction that locks lanes, reads their oldest events and marks them. The usual claim calls {@link #lockLanes},
 * {@link #find}, {@link #read}, {@link #mark} and {@link #commit}.
 *
 * <p>A worker commits its claim even if there is nothing to mark. So a claim that ends without a commit tells the next
 * one that a worker has crashed. A {@link CutClaim} is the exception.
 */
public final class Claim implements AutoCloseable {
    private final Transaction transaction;
    private final QueueTables queue;
    private final OpenSegments segments;
    private List<Lane> lanes = List.of();
    private long transactionId;
    private boolean anyDue;
    private volatile boolean lost;

    Claim(Transaction transaction, OpenSegments segments) {
        this.transaction = transaction;
        this.segments = segments;
        queue = segments.queue();
    }

    /** Locks lanes that have events and that no other claim has. A key has one lane, so no other claim has its events. */
    public List<Lane> lockLanes(ClaimPlan plan) {
        RenderedQuery query = segments.render("lock lanes", this::lockLanesQuery);
        Map<String, ?> values =
                Map.of("order", Sql.arrayText(plan.laneOrder(), lane -> lane), "limit", plan.maxLanes());
        lanes = transaction.prepared().fetch(query, values, row -> {
            transactionId = row.getLong(5);
            anyDue = row.getBoolean(6);
            return new Lane(row.getShort(1), row.getInt(2), row.getLong(3), row.getBoolean(4));
        });
        return lanes;
    }

    /** Tries the lanes in the plan's order, and locks each that has a pending or due event, up to the plan's limit. */
    private Query lockLanesQuery() {
        LaneTable lane = queue.lanes();
        LaneTable locked = lane.as("locked");
        Field<Short> wanted = field(name("wanted", "lane"), SMALLINT);
        Field<Short[]> order = Sql.parameter("order", SMALLINT.array());
        Field<Short> ofParked = queue.parked().LANE;
        // Usually no parked event is due. One check for all lanes then saves a check for each.
        Field<Boolean> due = field(queue.hasDue(ofParked.eq(DSL.any(order)))).as("any_due");
        // A lane's xmax is the transaction that locked it last. The scan reads it before this lock overwrites it.
        Field<Object> lastClaim = Sql.XMAX.as("last_claim");
        Select<?> lockOne = select(lane.LANE_, lane.CRASHES, lane.ABANDONED, lastClaim)
                .from(lane)
                .where(
                        lane.LANE_.eq(wanted),
                        segments.hasEvent(OpenSegments.EVENT.LANE.eq(wanted))
                                .or(condition(due).and(queue.hasDue(ofParked.eq(wanted)))))
                .forUpdate()
                .skipLocked();
        return select(
                        locked.LANE_,
                        locked.CRASHES,
                        field(lastClaim.getUnqualifiedName()).cast(CLOB).cast(BIGINT),
                        condition(locked.ABANDONED).or(Sql.call("_was_abandoned", BOOLEAN, lastClaim)),
                        field("pg_current_xact_id()::xid::text::bigint"),
                        due)
                .from(
                        select(due).offset(DSL.inline(0)).asTable("once"),
                        unnest(order).as("wanted", "lane"),
                        lateral(lockOne.asTable(locked)))
                .limit(Sql.parameter("limit", INTEGER));
    }

    /** Finds the next events of the claim's lanes. */
    public Optional<FoundEvents> find(ClaimPlan plan) {
        return new EventFinder(transaction, segments, lanes, plan, anyDue).find();
    }

    /** Locks and reads the events that were found, in id order. */
    public List<ClaimedEvent> read(FoundEvents found, ClaimPlan plan) {
        return new EventReader(transaction, queue).read(found, plan);
    }

    /** Finds the keys of these events that also have parked events which this claim hasn't read. */
    public ParkedKeys readParkedKeys(List<ClaimedEvent> events, boolean forCopy) {
        List<Long> hashes =
                events.stream().map(ClaimedEvent::keyHash).distinct().toList();
        List<ClaimedEvent> own =
                events.stream().filter(event -> event.parked() != null).toList();
        Field<?> keys = Sql.array(BIGINT, hashes, hash -> hash);
        Field<?> ids = Sql.array(BIGINT, own, ClaimedEvent::id);
        return ParkedKeys.of(transaction.call("_parked_keys", queue.id(), keys, ids, forCopy));
    }

    public void mark(Marks marks, FoundEvents found) {
        new MarkWriter(transaction, queue, found.historySlot(), found.anyParked()).write(marks, lanes);
    }

    /** Commits, and gives the connection back. */
    public void commit() {
        transaction.commit();
    }

    @Override
    public void close() {
        transaction.close();
    }

    // Only some claims need the methods below.

    public List<Lane> lanes() {
        return lanes;
    }

    /** What a later claim would see in {@link Lane#lastClaim()}. */
    public long transactionId() {
        return transactionId;
    }

    public Endpoints endpoints() {
        return new Endpoints(transaction, queue.name());
    }

    /** Makes these leased events due, unless another claim has their lane. Returns the lanes that it has locked for that. */
    public List<Short> endLeases(List<Long> ids) {
        return ids.isEmpty()
                ? List.of()
                : transaction
                        .call("_end_leases", queue.id(), Sql.array(BIGINT, ids, id -> id))
                        .getValues(0, Short.class);
    }

    /**
     * Records that the last claim on these lanes ended without a commit, and raises the crash count of the lanes in
     * {@code blamed}. Commit before reading any event, or another crash would undo the record.
     */
    public void recordAbandoned(List<Lane> abandoned, List<Lane> blamed, boolean forCopy) {
        transaction.call(
                "_note_abandoned",
                queue.id(),
                Sql.array(SMALLINT, abandoned, Lane::number),
                Sql.array(SMALLINT, blamed, Lane::number),
                forCopy,
                Sql.array(INTEGER, Lane.DEPTH_BY_CRASHES, depth -> depth));
    }

    /** For {@link CutClaim#lockLanes}. */
    boolean lockAllLanes(boolean evenIfIdle) {
        RenderedQuery query = segments.render("lock all of " + queue.laneCount() + " lanes", this::lockAllQuery);
        lanes = transaction.prepared().fetch(query, Map.of("even if idle", evenIfIdle), row -> {
            anyDue = row.getBoolean(2);
            return new Lane(row.getShort(1), 0, 0, false);
        });
        return lanes.size() == queue.laneCount();
    }

    /** Only the claim that gets the first lane tries the others, so two workers never take some each. */
    private Query lockAllQuery() {
        LaneTable lane = queue.lanes();
        LaneTable first = lane.as("first");
        Condition due = queue.hasDue();
        return select(lane.LANE_, field(due))
                .from(lane)
                .whereExists(selectOne()
                        .from(first)
                        .where(
                                first.LANE_.eq(DSL.inline((short) 0)),
                                condition(Sql.parameter("even if idle", BOOLEAN))
                                        .or(segments.hasEvent(DSL.noCondition()))
                                        .or(due))
                        .forUpdate()
                        .skipLocked())
                .forUpdate()
                .skipLocked();
    }

    /** Whether a parked event was due when the lanes were locked. */
    boolean anyDue() {
        return anyDue;
    }

    // A sink may call the methods below during a delivery, from any thread.

    /** A number for each locked lane, sorted. No other queue or database has it, so a sink can use it as a lock's name. */
    public List<Long> fences() {
        return queue.fences(lanes.stream().mapToInt(Lane::number));
    }

    /** Throws {@link ClaimLostException} if the transaction has ended. */
    public void confirm() {
        orLost(() -> transaction.prepared().fetch(RenderedQuery.plain("SELECT"), Map.of(), row -> true));
    }

    /** Whether an event with this id follows the given one in its key, and is not marked yet. */
    public synchronized boolean isFollowedBy(ClaimedEvent event, long id) {
        PendingTable pending = queue.pending();
        ParkedTable parked = queue.parked();
        DSLContext sql = transaction.sql();
        return id > event.id()
                && orLost(() -> sql.fetchExists(
                                pending,
                                pending.LANE.eq(event.lane()),
                                pending.ID.eq(id),
                                pending.KEY_HASH.eq(event.keyHash()))
                        || sql.fetchExists(parked, parked.ID.eq(id), parked.KEY_HASH.eq(event.keyHash())));
    }

    /** Reads, a few megabytes at a time, the parked events that come before these in their keys. It leaves out replays and known ones. */
    public synchronized void readParkedBefore(
            List<ClaimedEvent> last, List<ClaimedEvent> known, Consumer<List<ClaimedEvent>> action) {
        for (List<Long> ids : orLost(() -> new EventReader(transaction, queue).findParkedBefore(last, known))) {
            action.accept(orLost(() -> new EventReader(transaction, queue).readParked(ids)));
        }
    }

    public <T> T ask(SourceQuery<T> query) {
        return orLost(() -> transaction.ask(query));
    }

    /** The same for an application's statements, with its planner settings. They may take long, and call this claim. */
    public synchronized <T> T lend(SourceQuery<T> work) {
        Connection connection = orLost(transaction::beginLoan);
        try {
            return work.ask(connection);
        } catch (SQLException e) {
            throw new ClaimLostException(e);
        } finally {
            transaction.endLoan();
        }
    }

    /** The action runs on this thread, once the claim has ended and its connection is given back. It must not throw. */
    public void afterEnd(Consumer<Ending> action) {
        transaction.afterEnd(action);
    }

    /** Whether one of these calls has failed, which ends the transaction. */
    public boolean isLost() {
        return lost;
    }

    private synchronized <T> T orLost(Supplier<T> call) {
        try {
            return call.get();
        } catch (DataAccessException e) {
            lost = true;
            throw new ClaimLostException(e);
        }
    }
}
