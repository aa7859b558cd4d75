package dev.rowpost.queue;

import static dev.rowpost.queue.jooq.Tables.PARKED;
import static java.nio.charset.StandardCharsets.UTF_8;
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

import dev.rowpost.api.Op;
import dev.rowpost.event.RawEvent;
import dev.rowpost.queue.jooq.tables.ParkedTable;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Query;
import org.jooq.SelectJoinStep;
import org.jooq.Table;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/**
 * Reads events with PostgreSQL's binary {@code COPY}, so that each row's bytes become an event's buffer as they are.
 * {@link #selectEvents} and {@link #parse} must list the same columns in the same order.
 */
record BinaryEventRows(Transaction transaction, QueueTables queue) {
    private static final int COPY_HEADER_BYTES = 19;
    private static final long MICROS_TO_YEAR_2000 = 946_684_800_000_000L;

    /** Runs a query that was made with {@link #selectEvents}, and adds its rows to {@code events}. */
    void read(Supplier<Query> query, String table, Map<String, ?> values, List<ClaimedEvent> events) {
        String sql = RenderedQuery.once(query, "read events", table, isUtf8()).inlined(values);
        boolean isParked = queue.isParked(table);
        transaction.ask(connection -> {
            CopyOut copy = connection
                    .unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyOut("COPY (" + sql + ") TO STDOUT (FORMAT binary)");
            try {
                int start = COPY_HEADER_BYTES;
                for (byte[] row = copy.readFromCopy(); row != null; row = copy.readFromCopy()) {
                    ByteBuffer fields = ByteBuffer.wrap(row).position(start);
                    if (fields.getShort() > 0) {
                        events.add(parse(fields, row, table, isParked));
                    }
                    start = 0;
                }
                return events;
            } finally {
                if (copy.isActive()) {
                    // Nothing else can be sent during a COPY, not even a rollback.
                    connection.abort(Runnable::run);
                }
            }
        });
    }

    SelectJoinStep<?> selectEvents(Table<?> from, boolean isParked) {
        boolean utf8 = isUtf8();
        // COPY is planned each time, and short names and plain values make that quicker.
        ParkedTable e = PARKED.as("e");
        Condition fits = e.SIZE.le(val("event bytes").coerce(INTEGER));
        Condition convertible = utf8 ? noCondition() : condition(Sql.call("_is_portable", BOOLEAN, e.WAS, e.CONTEXT));
        UnaryOperator<Field<?>> image = column -> utf8 ? column : Sql.call("_send_utf8", BLOB, column);
        UnaryOperator<Field<?>> text = column -> utf8 ? column : function("convert_to", BLOB, column, inline("UTF8"));
        List<Field<?>> ofParked = List.of(e.REPLAYED, e.REASON, e.ATTEMPTS, text.apply(e.CAUSE), text.apply(e.ROUTE));
        return select(e.ID, e.KEY_HASH, e.LANE, Sql.CTID, e.SIZE, e.CAPTURE_ID)
                .select(isParked ? ofParked : List.of())
                .select(e.TXID, e.CAPTURED_AT, e.OP)
                .select(
                        when(fits, image.apply(e.KEY)),
                        when(fits.and(convertible), image.apply(e.IMAGE)),
                        when(fits, image.apply(e.WAS)),
                        utf8 ? e.CONTEXT : when(convertible, text.apply(e.CONTEXT)))
                .from(from);
    }

    /** Takes a row of {@link #selectEvents}. */
    private static ClaimedEvent parse(ByteBuffer row, byte[] bytes, String table, boolean isParked) {
        long id = next(row).getLong();
        long hash = next(row).getLong();
        short lane = next(row).getShort();
        long ctid = Integer.toUnsignedLong(next(row).getInt()) << Short.SIZE | Short.toUnsignedLong(row.getShort());
        int size = next(row).getInt();
        Integer captureId = row.getInt() < 0 ? null : row.getInt();
        boolean replayed = isParked && next(row).get() != 0;
        ClaimedEvent.Parked parked = isParked
                ? new ClaimedEvent.Parked(
                        State.ofReason(Objects.requireNonNull(text(row, bytes))),
                        next(row).getInt(),
                        text(row, bytes),
                        text(row, bytes))
                : null;
        long txid = next(row).getLong();
        long micros = next(row).getLong() + MICROS_TO_YEAR_2000;
        Op op = op(next(row).get());
        int key = skip(row);
        int image = skip(row);
        int was = skip(row);
        RawEvent raw =
                image < 0 ? null : new RawEvent(id, op, txid, micros, bytes, key, image, was, row.position(), replayed);
        return new ClaimedEvent(id, hash, lane, table, ctid, size, captureId, parked, raw);
    }

    /** Moves past the length of a field that is never NULL. */
    private static ByteBuffer next(ByteBuffer row) {
        return row.position(row.position() + Integer.BYTES);
    }

    /** Returns where the field's value starts, or -1 for NULL. */
    private static int skip(ByteBuffer row) {
        int length = row.getInt();
        return length < 0 ? -1 : row.position(row.position() + length).position() - length;
    }

    private static @Nullable String text(ByteBuffer row, byte[] bytes) {
        int start = skip(row);
        return start < 0 ? null : new String(bytes, start, row.position() - start, UTF_8);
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

    private boolean isUtf8() {
        return transaction.ask(
                source -> "UTF8".equals(source.unwrap(PGConnection.class).getParameterStatus("server_encoding")));
    }
}
