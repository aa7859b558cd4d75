package dev.rowpost.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Op;
import dev.rowpost.event.RawEvent;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.List;
import org.postgresql.copy.CopyOut;

/** Parses the output of {@link EventReader}'s binary COPY. */
final class EventRows {
    private static final int FILE_HEADER_BYTES = 19;
    private static final long MICROS_TO_YEAR_2000 = 946_684_800_000_000L;

    private EventRows() {}

    static void parse(CopyOut copy, String segment, List<ClaimedEvent> events) throws SQLException {
        int start = FILE_HEADER_BYTES;
        for (byte[] row = copy.readFromCopy(); row != null; row = copy.readFromCopy()) {
            ByteBuffer fields = ByteBuffer.wrap(row).position(start);
            if (fields.getShort() > 0) {
                events.add(event(fields, row, segment));
            }
            start = 0;
        }
    }

    private static ClaimedEvent event(ByteBuffer row, byte[] bytes, String segment) {
        long id = next(row).getLong();
        long hash = next(row).getLong();
        short lane = next(row).getShort();
        long ctid = Integer.toUnsignedLong(next(row).getInt()) << Short.SIZE | Short.toUnsignedLong(row.getShort());
        int size = next(row).getInt();
        int captureId = next(row).getInt();
        int attempts = next(row).getInt();
        long txid = next(row).getLong();
        long micros = next(row).getLong() + MICROS_TO_YEAR_2000;
        Op op = op(next(row).get());
        boolean replayed = next(row).get() != 0;
        int error = skip(row);
        String lastError = error < 0 ? null : new String(bytes, error, row.position() - error, UTF_8);
        int key = skip(row);
        int image = skip(row);
        int was = skip(row);
        int context = row.position();
        skip(row);
        RawEvent raw = image < 0 ? null : new RawEvent(id, op, txid, micros, bytes, key, image, was, context, replayed);
        return new ClaimedEvent(id, hash, lane, segment, ctid, size, captureId, attempts, lastError, raw);
    }

    /** Moves past the length of a field that is never NULL. */
    private static ByteBuffer next(ByteBuffer row) {
        return row.position(row.position() + Integer.BYTES);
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

    static Op op(byte code) {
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
