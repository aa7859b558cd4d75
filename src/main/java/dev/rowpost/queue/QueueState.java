package dev.rowpost.queue;

import static dev.rowpost.queue.jooq.Tables.QUEUE;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.noCondition;
import static org.jooq.impl.DSL.select;
import static org.jooq.impl.SQLDataType.BOOLEAN;

import dev.rowpost.postgres.SqlSession;
import dev.rowpost.queue.jooq.tables.ParkedTable;
import java.util.Map;
import org.jooq.Field;
import org.jooq.Query;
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
 */
public record QueueState(
        boolean paused, boolean pending, boolean retryDue, boolean backfilling, boolean outage, boolean unbuilt) {
    static QueueState read(Transaction transaction, QueueTables queue) {
        OpenSegments segments = OpenSegments.read(transaction, queue);
        return transaction
                .prepared()
                .fetch(
                        segments.render("state", () -> query(queue, segments)),
                        Map.of(),
                        row -> new QueueState(
                                row.getBoolean(1),
                                row.getBoolean(2) || !SqlSession.texts(row, 6).equals(segments.names()),
                                row.getBoolean(3),
                                row.getBoolean(4),
                                row.getBoolean(5),
                                row.getBoolean(7)))
                .stream()
                .findFirst()
                .orElseThrow(NoDataFoundException::new);
    }

    /** Whether nothing is left for a worker until something changes. */
    public boolean isIdle() {
        return paused || !(pending || retryDue || backfilling || unbuilt);
    }

    private static Query query(QueueTables queue, OpenSegments segments) {
        ParkedTable parked = queue.parked();
        Field<Long> firstDue = field(select(parked.ID)
                .from(parked)
                .where(parked.STATUS.eq(Marks.Status.RETRYING.inSql()), parked.NEXT_ATTEMPT_AT.le(Sql.NOW))
                .orderBy(parked.NEXT_ATTEMPT_AT)
                .limit(inline(1)));
        return select(
                        QUEUE.PAUSED,
                        segments.hasEvent(noCondition()),
                        firstDue.isNotNull(),
                        Sql.call("_is_backfilling", BOOLEAN, QUEUE.ID),
                        QUEUE.OUTAGE.isNotNull(),
                        OpenSegments.current(queue),
                        field("EXISTS (SELECT FROM rowpost._view_work({0}))", BOOLEAN, QUEUE.ID))
                .from(QUEUE)
                .where(QUEUE.ID.eq(inline(queue.id())));
    }
}
