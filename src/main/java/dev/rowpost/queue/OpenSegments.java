package dev.rowpost.queue;

import static dev.rowpost.queue.jooq.Tables.PENDING;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.select;
import static org.jooq.impl.SQLDataType.CLOB;

import dev.rowpost.postgres.SqlSession;
import dev.rowpost.queue.jooq.tables.PendingTable;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Query;
import org.jooq.Record;
import org.jooq.Select;
import org.jooq.Table;

/**
 * The tables that can have a queue's pending events: all but the segments that the janitor has sealed. Another may open at
 * any moment, so what is read through these counts only if the same statement, or a later one, finds the same set.
 *
 * @param names none if no segment is sealed
 */
record OpenSegments(QueueTables queue, List<String> names) {
    /** The columns of {@link #table()}. */
    static final PendingTable EVENT = PENDING.as("event");

    static OpenSegments read(Transaction transaction, QueueTables queue) {
        RenderedQuery query = RenderedQuery.once(() -> select(current(queue)), "open segments", queue.id());
        return new OpenSegments(
                queue,
                transaction
                        .prepared()
                        .fetch(query, Map.of(), row -> SqlSession.texts(row, 1))
                        .get(0));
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

    /** The pending events of all open segments. */
    Table<?> table() {
        if (names.isEmpty()) {
            return queue.pending().as(EVENT);
        }
        List<Field<?>> columns = List.of(
                Sql.column(EVENT.LANE),
                Sql.column(EVENT.ID),
                Sql.column(EVENT.SIZE),
                Sql.column(EVENT.KEY_HASH),
                Sql.column(EVENT.CAPTURE_ID),
                Sql.TABLEOID,
                Sql.CTID);
        return names.stream()
                .<Select<Record>>map(name -> select(columns).from(Sql.segment(name)))
                .reduce(Select::unionAll)
                .orElseThrow()
                .asTable(EVENT);
    }

    /** Whether any event meets the condition. Dead rows gather at a lane's old end, so the search starts at the other. */
    Condition hasEvent(Condition condition) {
        return field(select(EVENT.ID)
                        .from(table())
                        .where(condition)
                        .orderBy(EVENT.LANE.desc(), EVENT.ID.desc())
                        .limit(inline(1)))
                .isNotNull();
    }

    /** Renders a query over these segments once. */
    RenderedQuery render(String name, Supplier<Query> builder) {
        return RenderedQuery.once(builder, name, queue.id(), names);
    }
}
