package dev.rowpost.queue;

import static dev.rowpost.queue.jooq.Tables.PENDING;
import static org.jooq.impl.DSL.any;
import static org.jooq.impl.DSL.coalesce;
import static org.jooq.impl.DSL.condition;
import static org.jooq.impl.DSL.function;
import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.noCondition;
import static org.jooq.impl.DSL.select;
import static org.jooq.impl.DSL.table;
import static org.jooq.impl.DSL.val;
import static org.jooq.impl.DSL.when;
import static org.jooq.impl.SQLDataType.BLOB;
import static org.jooq.impl.SQLDataType.BOOLEAN;
import static org.jooq.impl.SQLDataType.INTEGER;

import dev.rowpost.queue.jooq.tables.PendingTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Query;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/**
 * Locks and reads the events that {@link EventFinder} has found. If fewer come back, another session has locked some,
 * and the later events of those keys must wait.
 */
final class EventReader {

    private final Transaction transaction;
    private final OpenSegments segments;

    EventReader(Transaction transaction, OpenSegments segments) {
        this.transaction = transaction;
        this.segments = segments;
    }

    List<ClaimedEvent> read(FoundEvents found, ClaimPlan plan) {
        List<ClaimedEvent> events = new ArrayList<>();
        found.segments().forEach(one -> lockAndRead(one, plan.maxEventBytes(), events));
        events.sort((one, other) -> Long.compare(one.id(), other.id()));
        // A sample has only the first event of each key.
        if (events.size() < found.count() && !plan.sample()) {
            dropThoseBehindSkipped(events);
        }
        return events;
    }

    /** Uses binary COPY, so that each row's bytes become an event's buffer as they are. */
    private void lockAndRead(FoundEvents.InSegment found, long maxEventBytes, List<ClaimedEvent> events) {
        try {
            PGConnection connection = transaction.connection().unwrap(PGConnection.class);
            boolean utf8 = "UTF8".equals(connection.getParameterStatus("server_encoding"));
            String query = RenderedQuery.once(
                            () -> lockQuery(found.segment(), utf8), "lock events", found.segment(), utf8)
                    .inlined(Map.of("ctids", found.ctids(), "event bytes", maxEventBytes));
            CopyOut copy = connection.getCopyAPI().copyOut("COPY (" + query + ") TO STDOUT (FORMAT binary)");
            try {
                EventRows.parse(copy, found.segment(), events);
            } finally {
                if (copy.isActive()) {
                    // Nothing else can be sent during a COPY, not even a rollback.
                    transaction.connection().abort(Runnable::run);
                }
            }
        } catch (SQLException e) {
            throw Transaction.failure(e);
        }
    }

    /** {@link EventRows} reads the columns in this order. */
    private static Query lockQuery(String segment, boolean utf8) {
        // COPY is planned each time, and short names and plain values make that quicker.
        PendingTable event = PENDING.as("e");
        Condition fits = event.SIZE.le(val("event bytes").coerce(INTEGER));
        Condition convertible =
                utf8 ? noCondition() : condition(Sql.call("_is_portable", BOOLEAN, event.WAS, event.CONTEXT));
        UnaryOperator<Field<?>> asUtf8 = image -> utf8 ? image : Sql.call("_send_utf8", BLOB, image);
        return select(
                        event.ID,
                        event.KEY_HASH,
                        event.LANE,
                        Sql.CTID,
                        event.SIZE,
                        coalesce(event.CAPTURE_ID, inline(0)),
                        coalesce(event.ATTEMPTS, inline(-1)),
                        event.TXID,
                        event.CAPTURED_AT,
                        event.OP,
                        coalesce(event.BACKFILL_ID, inline(0L)).lt(inline(0L)),
                        utf8 ? event.LAST_ERROR : function("convert_to", BLOB, event.LAST_ERROR, inline("UTF8")),
                        when(fits, asUtf8.apply(event.KEY)),
                        when(fits.and(convertible), asUtf8.apply(event.IMAGE)),
                        when(fits, asUtf8.apply(event.WAS)),
                        utf8
                                ? event.CONTEXT
                                : when(convertible, function("convert_to", BLOB, event.CONTEXT, inline("UTF8"))))
                .from(table("{0} e", Sql.segment(segment)))
                .where(Sql.CTID.eq(any(Sql.parameter("ctids", Sql.TID.array()))))
                .forUpdate()
                .skipLocked();
    }

    private void dropThoseBehindSkipped(List<ClaimedEvent> events) {
        Map<Short, Long> lastOfLane = new HashMap<>();
        Set<Long> read = new HashSet<>();
        for (ClaimedEvent event : events) {
            lastOfLane.put(event.lane(), event.id());
            read.add(event.id());
        }
        PendingTable pending = segments.queue().pending();
        Map<Long, Long> firstSkipped = new HashMap<>();
        lastOfLane.forEach((lane, last) -> transaction
                .sql()
                .select(pending.KEY_HASH, pending.ID)
                .from(pending)
                .where(pending.LANE.eq(lane), pending.ID.lt(last))
                .forEach(row -> {
                    if (!read.contains(row.value2())) {
                        firstSkipped.merge(row.value1(), row.value2(), Math::min);
                    }
                }));
        events.removeIf(event -> event.id() > firstSkipped.getOrDefault(event.keyHash(), Long.MAX_VALUE));
    }
}
