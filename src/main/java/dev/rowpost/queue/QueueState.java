package dev.rowpost.queue;

import static dev.rowpost.queue.jooq.Tables.QUEUE;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.noCondition;
import static org.jooq.impl.DSL.select;
import static org.jooq.impl.SQLDataType.BOOLEAN;

import dev.rowpost.postgres.SqlSession;
import dev.rowpost.queue.jooq.tables.ParkedTable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jooq.Field;
import org.jooq.Record;
import org.jooq.Select;
import org.jooq.SelectField;
import org.jooq.exception.NoDataFoundException;

/**
 * What a queue has to do, as a poll finds it without taking a lock.
 *
 * @param paused whether an operator has stopped delivery
 * @param pending whether any event may be pending, claimed or not
 * @param retryDue whether a retry is due
 * @param backfilling whether a backfill is running
 * @param outage whether some worker has noted an outage
 * @param unbuilt whether a view has documents to build
 * @param anySealed whether a segment is sealed; false after {@link #readAll}, which doesn't look
 */
public record QueueState(
        boolean paused,
        boolean pending,
        boolean retryDue,
        boolean backfilling,
        boolean outage,
        boolean unbuilt,
        boolean anySealed) {
    static QueueState read(Transaction transaction, OpenSegments segments) {
        RenderedQuery query = segments.render("state", () -> query(segments, OpenSegments.current(segments.queue())));
        return transaction.prepared().fetch(query, Map.of(), row -> of(row, segments::cover)).stream()
                .findFirst()
                .orElseThrow(NoDataFoundException::new);
    }

    /** Reads several queues with one statement, and returns their states in the same order. */
    static List<QueueState> readAll(Transaction transaction, List<QueueTables> queues) {
        List<Integer> ids = queues.stream().map(QueueTables::id).toList();
        RenderedQuery query = RenderedQuery.once(
                () -> queues.stream()
                        .map(OpenSegments::all)
                        .map(all -> query(all, all.currentIfNeeded()))
                        .reduce(Select::unionAll)
                        .orElseThrow(),
                "states",
                ids);
        Map<Integer, QueueState> byId = new HashMap<>();
        transaction
                .prepared()
                .fetch(query, Map.of(), row -> Map.entry(row.getInt(1), of(row, names -> true)))
                .forEach(entry -> byId.put(entry.getKey(), entry.getValue()));
        return ids.stream()
                .map(id -> Optional.ofNullable(byId.get(id)).orElseThrow(NoDataFoundException::new))
                .toList();
    }

    private static QueueState of(ResultSet row, Predicate<List<String>> wereRead) throws SQLException {
        List<String> open = SqlSession.texts(row, 2);
        return new QueueState(
                row.getBoolean(3),
                row.getBoolean(4) || !wereRead.test(open),
                row.getBoolean(5),
                row.getBoolean(6),
                row.getBoolean(7),
                row.getBoolean(8),
                !open.isEmpty());
    }

    /** Whether nothing is left for a worker until something changes. */
    public boolean isIdle() {
        return paused || !(pending || retryDue || backfilling || unbuilt);
    }

    private static Select<Record> query(OpenSegments segments, Field<String[]> openSegments) {
        ParkedTable parked = segments.queue().parked();
        Field<Long> firstDue = field(select(parked.ID)
                .from(parked)
                .where(parked.STATUS.eq(Marks.Status.RETRYING.inSql()), parked.NEXT_ATTEMPT_AT.le(Sql.NOW))
                .orderBy(parked.NEXT_ATTEMPT_AT)
                .limit(inline(1)));
        return select(List.<SelectField<?>>of(
                        QUEUE.ID,
                        openSegments,
                        QUEUE.PAUSED,
                        segments.hasEvent(noCondition()),
                        firstDue.isNotNull(),
                        Sql.call("_is_backfilling", BOOLEAN, QUEUE.ID),
                        QUEUE.OUTAGE.isNotNull(),
                        field("EXISTS (SELECT FROM rowpost._view_work({0}))", BOOLEAN, QUEUE.ID)))
                .from(QUEUE)
                .where(QUEUE.ID.eq(inline(segments.queue().id())));
    }
}
