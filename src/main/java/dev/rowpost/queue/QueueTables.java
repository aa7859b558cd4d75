package dev.rowpost.queue;

import static dev.rowpost.queue.jooq.Tables.HISTORY;
import static dev.rowpost.queue.jooq.Tables.LANE;
import static dev.rowpost.queue.jooq.Tables.PARKED;
import static dev.rowpost.queue.jooq.Tables.PENDING;
import static dev.rowpost.queue.jooq.Tables.SCHEDULED;
import static org.jooq.impl.SQLDataType.BIGINT;

import dev.rowpost.queue.jooq.tables.HistoryTable;
import dev.rowpost.queue.jooq.tables.LaneTable;
import dev.rowpost.queue.jooq.tables.ParkedTable;
import dev.rowpost.queue.jooq.tables.PendingTable;
import dev.rowpost.queue.jooq.tables.ScheduledTable;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.Record;
import org.jooq.Table;
import org.jooq.impl.DSL;

/** A queue's fixed facts, and its own copies of the template tables. */
record QueueTables(
        String database,
        String name,
        int id,
        UUID uid,
        int laneCount,
        PendingTable pending,
        ParkedTable parked,
        ScheduledTable scheduled,
        HistoryTable history,
        LaneTable lanes) {
    private static final Field<OffsetDateTime> SOON = DSL.field("{0} + interval '2 s'", Sql.NOW.getDataType(), Sql.NOW);

    /** A number for each of these lanes, which no other queue or database shares. Sorted. */
    List<Long> fences(IntStream numbers) {
        return numbers.mapToObj(lane -> uid.getLeastSignificantBits() ^ lane)
                .sorted()
                .toList();
    }

    boolean isParked(String table) {
        return table.equals(parked.getName());
    }

    /** Whether a parked event is due in any lane. */
    Condition hasDue() {
        return hasDue(isAnyLane(parked.LANE));
    }

    /** The microseconds until a parked event is due: zero if one is, and NULL if none is due soon. */
    Field<Long> untilDue() {
        return until(parked, parked.LANE, parked.NEXT_ATTEMPT_AT);
    }

    /** The same for a scheduled event. */
    Field<Long> untilTimer() {
        return until(scheduled, scheduled.LANE, scheduled.DELIVER_AT);
    }

    /** As a rule no event is due soon, and one search shows that for all lanes. */
    private Field<Long> until(Table<?> events, Field<Short> lane, Field<OffsetDateTime> time) {
        return DSL.when(
                hasPassed(events, lane, time, SOON, isAnyLane(lane)),
                Sql.call(
                        "_micros_until_due",
                        BIGINT,
                        DSL.inline(events.getName()),
                        DSL.inline(time.getName()),
                        DSL.inline(laneCount)));
    }

    /** Whether a parked event is due in any of the lanes that meet the condition. */
    Condition hasDue(Condition condition) {
        return hasPassed(parked, parked.LANE, parked.NEXT_ATTEMPT_AT, Sql.NOW, condition);
    }

    /** With the lanes listed, a search of an index that starts with the lane reads only the entries that it wants. */
    private Condition isAnyLane(Field<Short> lane) {
        return lane.in(IntStream.range(0, laneCount)
                .mapToObj(number -> DSL.inline((short) number))
                .toList());
    }

    private static Condition hasPassed(
            Table<?> events,
            Field<Short> lane,
            Field<OffsetDateTime> time,
            Field<OffsetDateTime> by,
            Condition ofLanes) {
        return DSL.field(DSL.select(lane)
                        .from(events)
                        .where(ofLanes, time.le(by))
                        .orderBy(lane, time)
                        .limit(DSL.inline(1)))
                .isNotNull();
    }

    /** Finds a queue that this role may use at one of these levels. */
    static QueueTables find(DSLContext sql, String name, String levels) {
        Record row = sql.fetchSingle(
                "SELECT name, id, uid, lanes, current_database()::text FROM rowpost._queue_for(?, ?::text[])",
                name,
                levels);
        int id = row.get("id", Integer.class);
        return new QueueTables(
                row.get("current_database", String.class),
                row.get("name", String.class),
                id,
                row.get("uid", UUID.class),
                row.get("lanes", Integer.class),
                PENDING.rename("_pending_" + id),
                PARKED.rename("_parked_" + id),
                SCHEDULED.rename("_scheduled_" + id),
                HISTORY.rename("_history_" + id),
                LANE.rename("_lane_" + id));
    }
}
