package dev.rowpost.queue;

import static dev.rowpost.queue.jooq.Tables.QUEUE;
import static org.jooq.impl.DSL.any;
import static org.jooq.impl.DSL.exists;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.selectOne;
import static org.jooq.impl.DSL.when;
import static org.jooq.impl.SQLDataType.SMALLINT;

import dev.rowpost.postgres.SqlSession;
import dev.rowpost.queue.jooq.tables.ParkedTable;
import dev.rowpost.schema.SchemaVersion;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jooq.Field;

/**
 * The queue's state. The statement that finds a claim's events reads it too, so it shows every change that came before any
 * of them.
 *
 * @param paused whether an operator has stopped delivery
 * @param outage whether some worker has noted an outage
 * @param historySlot where marked events go, or 0 if the queue keeps none
 * @param anyParked whether any of the claim's lanes has a parked event
 * @param readAllSegments whether the claim has read every segment that can have events
 * @param fingerprints of the events' tables, by capture id
 */
public record ClaimContext(
        boolean paused,
        boolean outage,
        short historySlot,
        boolean anyParked,
        boolean readAllSegments,
        Map<Integer, Long> fingerprints) {
    /** A select list for a statement that reads the queue's row, and has the parameter {@code lanes}. */
    static List<Field<?>> columns(OpenSegments segments, Field<Integer[]> captures) {
        QueueTables queue = segments.queue();
        ParkedTable parked = queue.parked();
        return List.of(
                QUEUE.PAUSED,
                QUEUE.OUTAGE.isNotNull(),
                when(QUEUE.KEEP_PROCESSED.gt(inline("0").coerce(QUEUE.KEEP_PROCESSED)), QUEUE.HISTORY_SLOT)
                        .otherwise(inline((short) 0)),
                exists(selectOne().from(parked).where(parked.LANE.eq(any(Sql.parameter("lanes", SMALLINT.array()))))),
                segments.currentIfNeeded(),
                field(
                        "ARRAY(SELECT unnest(ARRAY[capture_id, fingerprint]) FROM rowpost._fingerprints({0}, {1}, {2}))",
                        inline(queue.id()), captures, inline(SchemaVersion.CURRENT)));
    }

    /** Takes a row that starts with the {@link #columns}. */
    static ClaimContext of(ResultSet row, OpenSegments segments) throws SQLException {
        Long[] pairs = (Long[]) row.getArray(6).getArray();
        Map<Integer, Long> fingerprints = new HashMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            fingerprints.put(pairs[i].intValue(), pairs[i + 1]);
        }
        return new ClaimContext(
                row.getBoolean(1),
                row.getBoolean(2),
                row.getShort(3),
                row.getBoolean(4),
                segments.cover(SqlSession.texts(row, 5)),
                fingerprints);
    }

    /** Adds the tables of another row of the same statement. */
    ClaimContext plus(ClaimContext other) {
        Map<Integer, Long> both = new HashMap<>(fingerprints);
        both.putAll(other.fingerprints);
        return new ClaimContext(paused, outage, historySlot, anyParked, readAllSegments, both);
    }

    /** Whether no DDL has touched the events' tables since this catalog was read. */
    public boolean matches(Catalog catalog) {
        return catalog.fingerprints().entrySet().containsAll(fingerprints.entrySet());
    }
}
