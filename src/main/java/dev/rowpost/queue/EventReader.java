package dev.rowpost.queue;

import static org.jooq.impl.DSL.val;

import dev.rowpost.api.Op;
import dev.rowpost.event.RawEvent;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/**
 * Finds the heads of lanes, and then locks and reads them by binary COPY: each row's bytes become an event's buffer with
 * no copy.
 */
final class EventReader {
    // Unlocked, so that an event which another session holds is counted too.
    private static final String HEAD = """
            SELECT (SELECT relname FROM pg_class WHERE oid = head.tableoid), count(*)::integer, array_agg(ctid)::text FROM (
                SELECT *, sum(size) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) - size AS bytes_ahead FROM (
                    SELECT p.* FROM unnest((SELECT {0}::smallint[])) l (lane), LATERAL (
                        SELECT id, tableoid, ctid, size FROM @pending p WHERE lane = l.lane ORDER BY id LIMIT (SELECT {1})
                    ) p ORDER BY id LIMIT (SELECT {2})
                ) oldest
            ) head WHERE bytes_ahead < (SELECT {3}) GROUP BY tableoid""";
    // COPY takes no bind values. What replaces each @name is made of numbers.
    private static final String LOCK = """
            COPY (
                SELECT id, key_hash, lane, ctid, size, coalesce(capture_id, 0), coalesce(attempts, -1), txid, captured_at, op,
                    CASE WHEN size <= @most THEN %s END, CASE WHEN size <= @most THEN %s END,
                    CASE WHEN size <= @most THEN %s END
                FROM ONLY {0} WHERE ctid = ANY ((SELECT '@tuples'::tid[])::tid[]) FOR UPDATE SKIP LOCKED
            ) TO STDOUT (FORMAT binary)""";
    private static final String LOCK_AS_IT_IS = LOCK.formatted("key", "image", "was");
    private static final String LOCK_AND_CONVERT = LOCK.formatted(
            "rowpost._send_utf8(key)",
            "CASE WHEN rowpost._is_portable(was) THEN rowpost._send_utf8(image) END",
            "rowpost._send_utf8(was)");
    private static final String SKIPPED = """
            SELECT key_hash, min(id) FROM unnest({1}::smallint[], {2}::bigint[]) l (lane, last), LATERAL (
                SELECT id, key_hash FROM {0} WHERE lane = l.lane AND id < last OFFSET 0
            ) p WHERE id NOT IN (SELECT unnest({3}::bigint[])) GROUP BY key_hash""";
    private static final int FILE_HEADER = 19;
    private static final int LENGTH = Integer.BYTES;
    private static final long MICROS_TO_YEAR_2000 = 946_684_800_000_000L;

    /** The lanes' oldest events in one segment. */
    private record Head(String segment, int rows, String tuples) {}

    private final Transaction transaction;
    private final Storage queue;

    EventReader(Transaction transaction, Storage queue) {
        this.transaction = transaction;
        this.queue = queue;
    }

    /** By rising id. Leaves out an event that another session has locked, and all later ones of its key. */
    List<ClaimedEvent> read(OpenSegments segments, List<Lane> lanes, Limits limits) {
        List<Head> heads = transaction
                .frequent()
                .fetch(
                        row -> new Head(row.getString(1), row.getInt(2), row.getString(3)),
                        segments.fill(HEAD, queue),
                        ArrayText.of(lanes, Lane::number),
                        limits.rowsPerLane(),
                        limits.rows(),
                        limits.bytes());
        List<ClaimedEvent> events = new ArrayList<>();
        int found = 0;
        for (Head head : heads) {
            found += head.rows();
            try {
                lock(head, limits.eventBytes(), events);
            } catch (SQLException e) {
                throw Transaction.failure(e);
            }
        }
        events.sort((one, other) -> Long.compare(one.id(), other.id()));
        if (events.size() < found) {
            dropThoseBehindSkipped(events);
        }
        return events;
    }

    private void dropThoseBehindSkipped(List<ClaimedEvent> events) {
        Map<Short, ClaimedEvent> lastOfLane = new HashMap<>();
        events.forEach(event -> lastOfLane.put(event.lane(), event));
        Map<Long, Long> skipped = new HashMap<>();
        transaction
                .sql()
                .fetch(
                        SKIPPED,
                        queue.pending(),
                        val(ArrayText.of(lastOfLane.values(), ClaimedEvent::lane)),
                        val(ArrayText.of(lastOfLane.values(), ClaimedEvent::id)),
                        val(ArrayText.of(events, ClaimedEvent::id)))
                .forEach(row -> skipped.put(row.get(0, Long.class), row.get(1, Long.class)));
        events.removeIf(event -> event.id() > skipped.getOrDefault(event.keyHash(), Long.MAX_VALUE));
    }

    private void lock(Head head, long eventBytes, List<ClaimedEvent> events) throws SQLException {
        PGConnection connection = transaction.connection().unwrap(PGConnection.class);
        boolean utf8 = "UTF8".equals(connection.getParameterStatus("server_encoding"));
        String query = Frequent.text(utf8 ? LOCK_AS_IT_IS : LOCK_AND_CONVERT, Storage.segment(head.segment()))
                .replace("@most", Long.toString(eventBytes))
                .replace("@tuples", head.tuples());
        CopyOut copy = connection.getCopyAPI().copyOut(query);
        try {
            int start = FILE_HEADER;
            for (byte[] row = copy.readFromCopy(); row != null; row = copy.readFromCopy()) {
                ByteBuffer fields = ByteBuffer.wrap(row).position(start);
                if (fields.getShort() > 0) {
                    events.add(parse(fields, row, head.segment()));
                }
                start = 0;
            }
        } finally {
            if (copy.isActive()) {
                // Nothing else can be sent in mid-COPY, not even a rollback.
                transaction.connection().abort(Runnable::run);
            }
        }
    }

    private static ClaimedEvent parse(ByteBuffer row, byte[] bytes, String segment) {
        long id = next(row).getLong();
        long hash = next(row).getLong();
        short lane = next(row).getShort();
        long tuple = Integer.toUnsignedLong(next(row).getInt()) << Short.SIZE | Short.toUnsignedLong(row.getShort());
        int size = next(row).getInt();
        int captureId = next(row).getInt();
        int attempts = next(row).getInt();
        long txid = next(row).getLong();
        long micros = next(row).getLong() + MICROS_TO_YEAR_2000;
        Op op = op(next(row).get());
        int key = skip(row);
        int image = skip(row);
        int was = skip(row);
        RawEvent raw = image < 0 ? null : new RawEvent(id, op, txid, micros, bytes, key, image, was);
        return new ClaimedEvent(id, hash, lane, segment, tuple, size, captureId, attempts, raw);
    }

    private static ByteBuffer next(ByteBuffer row) {
        return row.position(row.position() + LENGTH);
    }

    /** Returns where the field's value starts, or -1 for NULL. */
    private static int skip(ByteBuffer row) {
        int length = row.getInt();
        if (length < 0) {
            return -1;
        }
        int start = row.position();
        row.position(start + length);
        return start;
    }

    private static Op op(byte code) {
        return switch (code) {
            case 'c' -> Op.INSERT;
            case 'u' -> Op.UPDATE;
            case 'd' -> Op.DELETE;
            case 'r' -> Op.READ;
            case 'm' -> Op.MESSAGE;
            default -> throw new IllegalStateException("This release doesn't know the operation " + (char) code);
        };
    }
}
