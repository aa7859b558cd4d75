package dev.rowpost.queue;

import static dev.rowpost.queue.jooq.Tables.HISTORY;
import static dev.rowpost.queue.jooq.Tables.LANE;
import static dev.rowpost.queue.jooq.Tables.PARKED;
import static dev.rowpost.queue.jooq.Tables.PENDING;

import dev.rowpost.queue.jooq.tables.HistoryTable;
import dev.rowpost.queue.jooq.tables.LaneTable;
import dev.rowpost.queue.jooq.tables.ParkedTable;
import dev.rowpost.queue.jooq.tables.PendingTable;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.impl.DSL;

/** A queue's fixed facts, and its own copies of the template tables. */
record QueueTables(
        String name,
        int id,
        UUID uid,
        int laneCount,
        PendingTable pending,
        ParkedTable parked,
        HistoryTable history,
        LaneTable lanes) {

    /** A number for a lane, which no other queue or database shares. */
    long fence(int lane) {
        return uid.getLeastSignificantBits() ^ lane;
    }

    boolean isParked(String table) {
        return table.equals(parked.getName());
    }

    /** Whether any parked event meets the condition and is due. */
    Condition hasDue(Condition condition) {
        return DSL.field(DSL.select(parked.ID)
                        .from(parked)
                        .where(condition, parked.NEXT_ATTEMPT_AT.le(Sql.NOW))
                        .orderBy(parked.NEXT_ATTEMPT_AT)
                        .limit(DSL.inline(1)))
                .isNotNull();
    }

    static QueueTables of(String name, int id, UUID uid, int laneCount) {
        return new QueueTables(
                name,
                id,
                uid,
                laneCount,
                PENDING.rename("_pending_" + id),
                PARKED.rename("_parked_" + id),
                HISTORY.rename("_history_" + id),
                LANE.rename("_lane_" + id));
    }
}
