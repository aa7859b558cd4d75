package dev.rowpost.queue;

import static dev.rowpost.queue.jooq.Tables.PARKED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.jooq.impl.DSL.any;
import static org.jooq.impl.DSL.condition;
import static org.jooq.impl.DSL.function;
import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.noCondition;
import static org.jooq.impl.DSL.select;
import static org.jooq.impl.DSL.table;
import static org.jooq.impl.DSL.val;
import static org.jooq.impl.DSL.when;
import static org.jooq.impl.SQLDataType.BIGINT;
import static org.jooq.impl.SQLDataType.BLOB;
import static org.jooq.impl.SQLDataType.BOOLEAN;
import static org.jooq.impl.SQLDataType.INTEGER;

import dev.rowpost.api.Op;
import dev.rowpost.event.RawEvent;
import dev.rowpost.queue.jooq.tables.ParkedTable;
import dev.rowpost.queue.jooq.tables.PendingTable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Query;
import org.jooq.Record3;
import org.jooq.SelectJoinStep;
import org.jooq.Table;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/**
 * Locks and reads the events that {@link EventFinder} has found. If fewer come back, another session has locked some,
 * and the later events of those keys must wait.
 */
final class EventReader {
    private static final int COPY_HEADER_BYTES = 19;
    private static final int PART_BYTES = 2 << 20;
    private static final long MICROS_TO_YEAR_2000 = 946_684_800_000_000L;

    private final Transaction transaction;
    private final QueueTables queue;
    private final List<ClaimedEvent> events = new ArrayList<>();

    EventReader(Transaction transaction, QueueTables queue) {
        this.transaction = transaction;
        this.queue = queue;
    }

    List<ClaimedEvent> read(FoundEvents found, ClaimPlan plan) {
        for (FoundEvents.InTable some : found.tables()) {
            boolean isParked = queue.isParked(some.table());
            Supplier<Query> lock = () -> selectEvents(table("{0} e", Sql.only(some.table())), isParked)
                    .where(Sql.CTID.eq(any(Sql.parameter("ctids", Sql.TID.array()))))
                    .forUpdate()
                    .skipLocked();
            copy(lock, some.table(), Map.of("ctids", some.ctids(), "event bytes", plan.maxEventBytes()));
        }
        events.sort((one, other) -> Long.compare(one.id(), other.id()));
        // A sample has only the first event of each key, and a claim that lacks an event of its cut is given up.
        if (events.size() < found.count() && plan.kind() == ClaimPlan.Kind.OLDEST) {
            dropThoseBehindSkipped();
        }
        return events;
    }

    /** Reads the queue's newest events of any status, with no lock. */
    List<ClaimedEvent> readNewest(int limit, long maxEventBytes) {
        Table<?> newest = table(
                "rowpost._newest_events({0}, {1}) e",
                val("queue").coerce(INTEGER), val("limit").coerce(INTEGER));
        copy(
                () -> selectEvents(newest, false),
                "newest",
                Map.of("queue", queue.id(), "limit", limit, "event bytes", maxEventBytes));
        return events;
    }

    /** The ids for {@link Claim#readParkedBefore}, in parts. */
    List<List<Long>> findParkedBefore(List<ClaimedEvent> last, List<ClaimedEvent> known) {
        Map<Long, Long> lastIds =
                last.stream().collect(Collectors.toMap(ClaimedEvent::keyHash, ClaimedEvent::id, Math::max));
        Set<Long> knownIds = known.stream().map(ClaimedEvent::id).collect(Collectors.toSet());
        ParkedTable parked = queue.parked();
        List<List<Long>> parts = new ArrayList<>();
        long bytes = 0;
        for (Record3<Long, Long, Integer> row : transaction
                .sql()
                .select(parked.ID, parked.KEY_HASH, parked.SIZE)
                .from(parked)
                .where(parked.KEY_HASH.eq(
                        any(Sql.opaque(Sql.array(BIGINT, lastIds.keySet(), hash -> hash), BIGINT.array()))))
                .andNot(parked.REPLAYED)
                .fetch()) {
            if (row.value1() < lastIds.getOrDefault(row.value2(), Long.MIN_VALUE) && !knownIds.contains(row.value1())) {
                if (parts.isEmpty() || bytes + row.value3() > PART_BYTES) {
                    parts.add(new ArrayList<>());
                    bytes = 0;
                }
                parts.get(parts.size() - 1).add(row.value1());
                bytes += row.value3();
            }
        }
        return parts;
    }

    /** Takes no lock: the claim has their lanes. */
    List<ClaimedEvent> readParked(List<Long> ids) {
        String parked = queue.parked().getName();
        Supplier<Query> query = () -> selectEvents(table("{0} e", Sql.only(parked)), false)
                .where(PARKED.as("e").ID.eq(any(Sql.parameter("ids", BIGINT.array()))));
        copy(
                query,
                parked + " by id",
                Map.of("ids", Sql.arrayText(ids, id -> id), "event bytes", ClaimPlan.MAX_EVENT_BYTES));
        return events;
    }

    /** Uses binary COPY, so that each row's bytes become an event's buffer as they are. */
    private void copy(Supplier<Query> query, String table, Map<String, ?> values) {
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

    private boolean isUtf8() {
        return transaction.ask(
                source -> "UTF8".equals(source.unwrap(PGConnection.class).getParameterStatus("server_encoding")));
    }

    private SelectJoinStep<?> selectEvents(Table<?> from, boolean isParked) {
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

    private void dropThoseBehindSkipped() {
        Set<Long> read = events.stream().map(ClaimedEvent::id).collect(Collectors.toSet());
        PendingTable pending = queue.pending();
        Map<Long, Long> firstSkipped = new HashMap<>();
        events.stream()
                .collect(Collectors.toMap(ClaimedEvent::lane, ClaimedEvent::id, Math::max))
                .forEach((lane, last) -> transaction
                        .sql()
                        .select(pending.KEY_HASH, pending.ID)
                        .from(pending)
                        .where(pending.LANE.eq(lane), pending.ID.lt(last))
                        .stream()
                        .filter(row -> !read.contains(row.value2()))
                        .forEach(row -> firstSkipped.merge(row.value1(), row.value2(), Math::min)));
        events.removeIf(event -> event.id() > firstSkipped.getOrDefault(event.keyHash(), Long.MAX_VALUE));
    }
}
