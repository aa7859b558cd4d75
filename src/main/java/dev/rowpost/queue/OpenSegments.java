package dev.rowpost.queue;

import static dev.rowpost.queue.jooq.Tables.PENDING;
import static dev.rowpost.queue.jooq.Tables.SEAL;
import static org.jooq.impl.DSL.abs;
import static org.jooq.impl.DSL.arrayGet;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.name;
import static org.jooq.impl.DSL.select;
import static org.jooq.impl.SQLDataType.CLOB;

import dev.rowpost.postgres.SqlSession;
import dev.rowpost.queue.jooq.tables.PendingTable;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Query;
import org.jooq.Record;
import org.jooq.Select;
import org.jooq.SortOrder;
import org.jooq.Table;

/**
 * The tables that can have a queue's pending events: all but the segments that the janitor has sealed. Another may open at
 * any moment, so what is read through these counts only if the same statement, or a later one, finds the same set.
 *
 * @param names none if nothing is sealed. Otherwise the parent table comes first, for its rows that are in no part, and
 *     again for each open part.
 */
record OpenSegments(QueueTables queue, List<String> names) {
    /** The columns of {@link #table()}. */
    static final PendingTable EVENT = PENDING.as("event");

    private static final Field<Short> LANE = Sql.column(EVENT.LANE);
    private static final Field<Long> PART = field(name("part"), Long.class);
    private static final List<Field<?>> COLUMNS = Stream.of(
                    EVENT.ID,
                    EVENT.SIZE,
                    EVENT.KEY_HASH,
                    EVENT.CAPTURE_ID,
                    EVENT.TXID,
                    EVENT.OP,
                    Sql.TABLEOID,
                    Sql.CTID,
                    Sql.XMIN)
            .<Field<?>>map(Sql::column)
            .toList();

    static OpenSegments read(Transaction transaction, QueueTables queue) {
        RenderedQuery query = RenderedQuery.once(() -> select(current(queue)), "open segments", queue.id());
        List<List<String>> rows = transaction.prepared().fetch(query, Map.of(), row -> SqlSession.texts(row, 1));
        return new OpenSegments(queue, rows.get(0));
    }

    /** The parent table, which has every event whatever is sealed. It is only slower then. */
    static OpenSegments all(QueueTables queue) {
        return new OpenSegments(queue, List.of());
    }

    /** Whether no segment that these leave out is open, given the names that a statement has just found. */
    boolean cover(List<String> current) {
        return names.isEmpty() || names.equals(current);
    }

    /** What to pass to {@link #cover}. It spares the server the look-up if the answer doesn't depend on it. */
    Field<String[]> currentIfNeeded() {
        return names.isEmpty() ? inline(new String[0]) : current(queue);
    }

    /** The names as a statement finds them, to compare with {@link #names()}. */
    static Field<String[]> current(QueueTables queue) {
        return Sql.call("_unsealed_segments", CLOB.array(), inline(queue.id()));
    }

    /** The pending events of all open segments, for a query that wants a lane's oldest first. */
    Table<?> table() {
        return table(SortOrder.ASC);
    }

    /** Whether any event meets the condition. Dead rows gather at a lane's old end, so the search starts at the other. */
    Condition hasEvent(Condition condition) {
        return field(select(EVENT.ID)
                        .from(table(SortOrder.DESC))
                        .where(condition)
                        .orderBy(EVENT.LANE.desc(), EVENT.ID.desc())
                        .limit(inline(1)))
                .isNotNull();
    }

    private Table<?> table(SortOrder order) {
        return IntStream.range(0, names.size())
                .mapToObj(place -> events(place, order))
                .reduce(Select::unionAll)
                .<Table<?>>map(events -> events.asTable(EVENT))
                .orElse(queue.pending().as(EVENT));
    }

    /** The statement looks a part's number up itself, so its text stays the same from one part to the next. */
    private Select<Record> events(int place, SortOrder order) {
        Table<?> segment = Sql.only(names.get(place));
        if (!names.get(place).equals(queue.pending().getName())) {
            return select(COLUMNS).select(LANE).from(segment);
        }
        Field<Long> part = field(select(arrayGet(SEAL.OPEN_PARTS, inline(place)))
                .from(SEAL)
                .where(SEAL.QUEUE_ID.eq(inline(queue.id()))));
        return select(COLUMNS)
                .select(abs(LANE).as(LANE))
                .from(segment)
                .where(place == 0 ? PART.isNull() : PART.eq(part))
                .orderBy(abs(LANE).sort(order), Sql.column(EVENT.ID).sort(order));
    }

    /** Renders a query over these segments once. */
    RenderedQuery render(String name, Supplier<Query> builder) {
        return RenderedQuery.once(builder, name, queue.id(), names);
    }
}
