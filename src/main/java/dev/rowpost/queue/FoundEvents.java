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
import java.util.OptionalLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jspecify.annotations.Nullable;

/**
 * The events that a claim is going to read. They are found without a lock, so their size is known before any is in memory.
 * The same statement reads the queue's state, which therefore shows every change that came before any of them.
 *
 * @param paused whether an operator has stopped delivery
 * @param outage whether some worker has noted an outage
 * @param historySlot where marked events go, or null if the queue keeps none
 * @param anyParked whether any of the claim's lanes has a parked event
 * @param readAllSegments whether the claim has read every segment that can have events
 * @param lastId the highest of their ids, unless a cursor has found them
 * @param fingerprints of the events' tables, by capture id
 */
public record FoundEvents(
        List<InTable> tables,
        boolean paused,
        boolean outage,
        @Nullable Short historySlot,
        boolean anyParked,
        boolean readAllSegments,
        Map<Integer, Long> fingerprints,
        OptionalLong lastId) {
    /** Those in one segment, or in the parked table. */
    public record InTable(String table, int count, long bytes, String ctids) {}

    /** A select list for a statement that reads the queue's row, and has the parameter {@code lanes}. */
    static List<Field<?>> columns(OpenSegments segments, Field<Integer[]> captures) {
        QueueTables queue = segments.queue();
        ParkedTable parked = queue.parked();
        return List.of(
                QUEUE.PAUSED,
                QUEUE.OUTAGE.isNotNull(),
                when(QUEUE.KEEP_PROCESSED.gt(inline("0").coerce(QUEUE.KEEP_PROCESSED)), QUEUE.HISTORY_SLOT),
                exists(selectOne().from(parked).where(parked.LANE.eq(any(Sql.parameter("lanes", SMALLINT.array()))))),
                segments.currentIfNeeded(),
                field(
                        "ARRAY(SELECT unnest(ARRAY[capture_id, fingerprint]) FROM rowpost._fingerprints({0}, {1}, {2}))",
                        inline(queue.id()), captures, inline(SchemaVersion.CURRENT)));
    }

    /** Takes a row that has the {@link #columns}, and then the events of one table. */
    static FoundEvents of(ResultSet row, OpenSegments segments) throws SQLException {
        InTable events =
                new InTable(row.getString("table"), row.getInt("count"), row.getLong("bytes"), row.getString("ctids"));
        return of(row, segments, List.of(events), OptionalLong.of(row.getLong("last_id")));
    }

    /** Takes a row that has the {@link #columns}. */
    static FoundEvents none(ResultSet row, OpenSegments segments) throws SQLException {
        return of(row, segments, List.of(), OptionalLong.empty());
    }

    private static FoundEvents of(ResultSet row, OpenSegments segments, List<InTable> events, OptionalLong lastId)
            throws SQLException {
        Long[] pairs = (Long[]) row.getArray(6).getArray();
        Map<Integer, Long> fingerprints = new HashMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            fingerprints.put(pairs[i].intValue(), pairs[i + 1]);
        }
        return new FoundEvents(
                events,
                row.getBoolean(1),
                row.getBoolean(2),
                row.getObject(3, Short.class),
                row.getBoolean(4),
                segments.cover(SqlSession.texts(row, 5)),
                fingerprints,
                lastId);
    }

    /** Other events, which were committed before this state was read. */
    FoundEvents with(List<InTable> events) {
        return new FoundEvents(
                events, paused, outage, historySlot, anyParked, readAllSegments, fingerprints, OptionalLong.empty());
    }

    /** The same, but marks that are written with it keep no history. */
    public FoundEvents withoutHistory() {
        return new FoundEvents(tables, paused, outage, null, anyParked, readAllSegments, fingerprints, lastId);
    }

    /** Adds another row of the same statement. */
    FoundEvents plus(FoundEvents other) {
        Map<Integer, Long> both = new HashMap<>(fingerprints);
        both.putAll(other.fingerprints);
        List<InTable> all =
                Stream.concat(tables.stream(), other.tables.stream()).toList();
        OptionalLong last =
                LongStream.concat(lastId.stream(), other.lastId.stream()).max();
        return new FoundEvents(all, paused, outage, historySlot, anyParked, readAllSegments, both, last);
    }

    public int count() {
        return tables.stream().mapToInt(InTable::count).sum();
    }

    /** The size of the images that will be read. */
    public long bytes() {
        return tables.stream().mapToLong(InTable::bytes).sum();
    }

    public boolean anyBeyond(long id) {
        return lastId.orElseThrow() > id;
    }

    /** Whether no DDL has touched the events' tables since this catalog was read. */
    public boolean matches(Catalog catalog) {
        return catalog.fingerprints().entrySet().containsAll(fingerprints.entrySet());
    }
}
