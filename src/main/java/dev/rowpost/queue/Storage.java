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

/** A queue's fixed facts, and its own copies of the template tables. */
record Storage(
        String name,
        int id,
        UUID uid,
        int laneCount,
        PendingTable pending,
        ParkedTable parked,
        HistoryTable history,
        LaneTable lanes) {

    /** The columns that pending, parked and past events share, but for {@code attempts} and {@code last_error}. */
    static final String COLUMNS =
            "id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was, backfill_id";

    /** Name it with ONLY. A {@code ctid} that is sought through the parent table is fetched from every segment. */
    static PendingTable segment(String name) {
        return PENDING.rename(name);
    }

    static Storage of(String name, int id, UUID uid, int laneCount) {
        return new Storage(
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
