package dev.rowpost.queue;

import static org.jooq.impl.DSL.inline;

import dev.rowpost.api.Op;
import dev.rowpost.event.RawEvent;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jooq.impl.DSL;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** Locks and reads the heads of lanes, by binary COPY: each row's bytes become an event's buffer with no copy. */
final class EventReader {
    // The head is read unlocked, so that an event which another session holds still shows, and stops its key.
    private static final String QUERY = """
            COPY (
                SELECT h.id, h.key_hash, h.lane, h.tableoid, h.ctid, h.size, e.* FROM (
                    SELECT *, sum(size) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) - size AS bytes_ahead FROM (
                        SELECT p.* FROM unnest({1}::smallint[]) l (lane), LATERAL (
                            SELECT id, key_hash, lane, tableoid, ctid, size FROM {0} WHERE lane = l.lane ORDER BY id LIMIT {2}
                        ) p ORDER BY id LIMIT {3}
                    ) oldest
                ) h LEFT JOIN LATERAL (
                    SELECT coalesce(capture_id, 0), coalesce(attempts, -1), txid, captured_at, op,
                        CASE WHEN size <= {5} THEN {6} END, CASE WHEN size <= {5} THEN {7} END,
                        CASE WHEN size <= {5} THEN {8} END
                    FROM {0} WHERE ctid = h.ctid AND tableoid = h.tableoid FOR UPDATE SKIP LOCKED
                ) e ON true
                WHERE bytes_ahead < {4}
            ) TO STDOUT (FORMAT binary)""";
    private static final int FILE_HEADER = 19;
    private static final int LENGTH = Integer.BYTES;
    private static final long MICROS_TO_YEAR_2000 = 946_684_800_000_000L;

    private final Storage queue;

    EventReader(Storage queue) {
        this.queue = queue;
    }

    /** By rising id. */
    List<ClaimedEvent> read(Transaction transaction, List<Lane> lanes, Limits limits) {
        try {
            PGConnection connection = transaction.connection().unwrap(PGConnection.class);
            boolean utf8 = "UTF8".equals(connection.getParameterStatus("server_encoding"));
            String image = "CASE WHEN rowpost._is_portable(was) THEN rowpost._send_utf8(image) END";
            String query = transaction
                    .sql()
                    .renderInlined(DSL.sql(
                            QUERY,
                            queue.pending(),
                            inline(ArrayText.of(lanes, Lane::number)),
                            inline(limits.rowsPerLane()),
                            inline(limits.rows()),
                            inline(limits.bytes()),
                            inline(limits.eventBytes()),
                            DSL.sql(utf8 ? "key" : "rowpost._send_utf8(key)"),
                            DSL.sql(utf8 ? "image" : image),
                            DSL.sql(utf8 ? "was" : "rowpost._send_utf8(was)")));
            return copy(transaction, query);
        } catch (SQLException e) {
            throw Transaction.failure(e);
        }
    }

    private static List<ClaimedEvent> copy(Transaction transaction, String query) throws SQLException {
        CopyOut copy =
                transaction.connection().unwrap(PGConnection.class).getCopyAPI().copyOut(query);
        try {
            List<ClaimedEvent> events = new ArrayList<>();
            int start = FILE_HEADER;
            for (byte[] row = copy.readFromCopy(); row != null; row = copy.readFromCopy()) {
                ByteBuffer fields = ByteBuffer.wrap(row).position(start);
                if (fields.getShort() > 0) {
                    events.add(parse(fields, row));
                }
                start = 0;
            }
            return events;
        } finally {
            if (copy.isActive()) {
                // Nothing else can be sent in mid-COPY, not even a rollback.
                transaction.connection().abort(Runnable::run);
            }
        }
    }

    private static ClaimedEvent parse(ByteBuffer row, byte[] bytes) {
        long id = next(row).getLong();
        long hash = next(row).getLong();
        short lane = next(row).getShort();
        int segment = next(row).getInt();
        long tuple = Integer.toUnsignedLong(next(row).getInt()) << Short.SIZE | Short.toUnsignedLong(row.getShort());
        int size = next(row).getInt();
        if (row.getInt() < 0) {
            return new ClaimedEvent(id, hash, lane, segment, tuple, size, false, 0, 0, null);
        }
        int captureId = row.getInt();
        int attempts = next(row).getInt();
        long txid = next(row).getLong();
        long micros = next(row).getLong() + MICROS_TO_YEAR_2000;
        Op op = op(next(row).get());
        int key = skip(row);
        int image = skip(row);
        int was = skip(row);
        RawEvent raw = image < 0 ? null : new RawEvent(id, op, txid, micros, bytes, key, image, was);
        return new ClaimedEvent(id, hash, lane, segment, tuple, size, true, captureId, attempts, raw);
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
