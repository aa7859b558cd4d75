package dev.rowpost.queue;

import static dev.rowpost.queue.jooq.Tables.PARKED;
import static org.jooq.impl.DSL.any;
import static org.jooq.impl.DSL.table;
import static org.jooq.impl.DSL.val;
import static org.jooq.impl.SQLDataType.BIGINT;
import static org.jooq.impl.SQLDataType.INTEGER;

import dev.rowpost.queue.jooq.tables.ParkedTable;
import dev.rowpost.queue.jooq.tables.PendingTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jooq.Query;
import org.jooq.Record3;
import org.jooq.Table;

/** Locks and reads the events that {@link EventFinder} has found. Make a new reader for each read. */
final class EventReader {
    private static final int PART_BYTES = 2 << 20;

    private final Transaction transaction;
    private final QueueTables queue;
    private final BinaryEventRows rows;
    private final List<ClaimedEvent> events = new ArrayList<>();

    EventReader(Transaction transaction, QueueTables queue) {
        this.transaction = transaction;
        this.queue = queue;
        rows = new BinaryEventRows(transaction, queue);
    }

    /** Returns the events in id order. It skips those that another session has locked, and the later ones of their keys. */
    List<ClaimedEvent> read(FoundEvents found, ClaimPlan plan) {
        for (FoundEvents.InTable some : found.tables()) {
            boolean isParked = queue.isParked(some.table());
            Supplier<Query> lock = () -> rows.selectEvents(table("{0} e", Sql.only(some.table())), isParked)
                    .where(Sql.CTID.eq(any(Sql.parameter("ctids", Sql.TID.array()))))
                    .forUpdate()
                    .skipLocked();
            rows.read(lock, some.table(), Map.of("ctids", some.ctids(), "event bytes", plan.maxEventBytes()), events);
        }
        events.sort((one, other) -> Long.compare(one.id(), other.id()));
        // Other kinds don't need this: a sample has one event of each key, and an incomplete cut is given up.
        if (events.size() < found.count() && plan.kind() == ClaimPlan.Kind.OLDEST) {
            dropThoseBehindSkipped();
        }
        return events;
    }

    /** Drops each event that has an earlier pending event of its key which wasn't read. */
    private void dropThoseBehindSkipped() {
        Set<Long> read = events.stream().map(ClaimedEvent::id).collect(Collectors.toSet());
        PendingTable pending = queue.pending();
        Map<Long, Long> firstSkipped = new HashMap<>();
        events.stream()
                .collect(Collectors.toMap(ClaimedEvent::lane, ClaimedEvent::id, Math::max))
                .forEach((lane, last) -> transaction
                        .sql()
                        .select(pending.KEY_HASH, pending.ID)
                        .from(pending)
                        .where(pending.LANE.eq(lane), pending.ID.lt(last))
                        .stream()
                        .filter(row -> !read.contains(row.value2()))
                        .forEach(row -> firstSkipped.merge(row.value1(), row.value2(), Math::min)));
        events.removeIf(event -> event.id() > firstSkipped.getOrDefault(event.keyHash(), Long.MAX_VALUE));
    }

    // The methods below aren't part of the usual claim.

    /** Reads the queue's newest events of any status, with no lock. */
    List<ClaimedEvent> readNewest(int limit, long maxEventBytes) {
        Table<?> newest = table(
                "rowpost._newest_events({0}, {1}) e",
                val("queue").coerce(INTEGER), val("limit").coerce(INTEGER));
        rows.read(
                () -> rows.selectEvents(newest, false),
                "newest",
                Map.of("queue", queue.id(), "limit", limit, "event bytes", maxEventBytes),
                events);
        return events;
    }

    /** Finds the ids for {@link Claim#readParkedBefore}, in lists whose events have up to 2 MB. */
    List<List<Long>> findParkedBefore(List<ClaimedEvent> last, List<ClaimedEvent> known) {
        Map<Long, Long> lastIds =
                last.stream().collect(Collectors.toMap(ClaimedEvent::keyHash, ClaimedEvent::id, Math::max));
        Set<Long> knownIds = known.stream().map(ClaimedEvent::id).collect(Collectors.toSet());
        ParkedTable parked = queue.parked();
        List<List<Long>> parts = new ArrayList<>();
        long bytes = 0;
        for (Record3<Long, Long, Integer> row : transaction
                .sql()
                .select(parked.ID, parked.KEY_HASH, parked.SIZE)
                .from(parked)
                .where(parked.KEY_HASH.eq(
                        any(Sql.opaque(Sql.array(BIGINT, lastIds.keySet(), hash -> hash), BIGINT.array()))))
                .andNot(parked.REPLAYED)
                .fetch()) {
            if (row.value1() < lastIds.getOrDefault(row.value2(), Long.MIN_VALUE) && !knownIds.contains(row.value1())) {
                if (parts.isEmpty() || bytes + row.value3() > PART_BYTES) {
                    parts.add(new ArrayList<>());
                    bytes = 0;
                }
                parts.get(parts.size() - 1).add(row.value1());
                bytes += row.value3();
            }
        }
        return parts;
    }

    /** Reads parked events by id. It needs no lock, because the claim has locked their lanes. */
    List<ClaimedEvent> readParked(List<Long> ids) {
        String parked = queue.parked().getName();
        Supplier<Query> query = () -> rows.selectEvents(table("{0} e", Sql.only(parked)), false)
                .where(PARKED.as("e").ID.eq(any(Sql.parameter("ids", BIGINT.array()))));
        rows.read(
                query,
                parked + " by id",
                Map.of("ids", Sql.arrayText(ids, id -> id), "event bytes", ClaimPlan.MAX_EVENT_BYTES),
                events);
        return events;
    }
}
