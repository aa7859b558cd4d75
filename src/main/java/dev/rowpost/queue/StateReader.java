package dev.rowpost.queue;

import static dev.rowpost.queue.jooq.Tables.QUEUE;
import static org.jooq.impl.DSL.any;
import static org.jooq.impl.DSL.function;
import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.noCondition;
import static org.jooq.impl.DSL.select;
import static org.jooq.impl.SQLDataType.INTEGER;

import dev.rowpost.postgres.SqlSession;
import dev.rowpost.queue.jooq.tables.ParkedTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Query;
import org.jooq.exception.NoDataFoundException;
import org.jooq.impl.DSL;

/** The statements of a poll. */
final class StateReader {
    /** A statement with more scans needs so much memory that the server asks the system for it anew each time. */
    private static final int QUEUES_PER_STATEMENT = 5;

    private StateReader() {}

    /**
     * Reads the queues with one request, and returns their states in the same order.
     *
     * @param quiet whether they are likely to be empty and have no sealed segment. If not, there is only one.
     */
    static List<QueueState> read(Transaction transaction, List<OpenSegments> queues, boolean quiet) {
        List<RenderedQuery> queries = new ArrayList<>();
        for (int first = 0; first < queues.size(); first += QUEUES_PER_STATEMENT) {
            List<OpenSegments> some = queues.subList(first, Math.min(queues.size(), first + QUEUES_PER_STATEMENT));
            List<?> key = some.stream()
                    .map(one -> List.of(one.queue().id(), one.queue().laneCount(), one.names()))
                    .toList();
            queries.add(RenderedQuery.once(() -> query(some, quiet), "state", key, quiet));
        }
        List<QueueState> states = transaction.prepared().fetch(queries, Map.of(), row -> {
            List<String> open = SqlSession.texts(row, 1);
            return new QueueState(
                    row.getBoolean(2),
                    row.getBoolean(3) || !queues.get(0).cover(open),
                    row.getBoolean(4),
                    row.getBoolean(5),
                    row.getBoolean(6),
                    row.getBoolean(7),
                    row.getBoolean(8),
                    row.getBoolean(9),
                    !open.isEmpty());
        });
        if (states.size() < queues.size()) {
            throw new NoDataFoundException();
        }
        return states;
    }

    /** Each function is called once for all the queues, because a call costs more than a queue's own look-ups. */
    private static Query query(List<OpenSegments> queues, boolean quiet) {
        Field<Integer[]> ids =
                inline(queues.stream().map(one -> one.queue().id()).toArray(Integer[]::new));
        Function<String, Condition> isListedBy =
                function -> QUEUE.ID.eq(any(Sql.opaque(Sql.call(function, INTEGER.array(), ids), INTEGER.array())));
        return select(
                        quiet
                                ? inline(new String[0])
                                : OpenSegments.current(queues.get(0).queue()),
                        QUEUE.PAUSED,
                        ofEach(queues, segments -> isPending(segments, quiet)),
                        ofEach(queues, segments -> isUndecided(segments.queue().parked())),
                        isListedBy.apply("_backfilling_queues"),
                        QUEUE.OUTAGE.isNotNull(),
                        isListedBy.apply("_unbuilt_queues"),
                        isListedBy.apply("_repairing_queues"),
                        ofEach(queues, segments -> segments.queue().hasDueTimer()))
                .from(QUEUE)
                .where(QUEUE.ID.eq(any(ids)))
                .orderBy(function("array_position", INTEGER, ids, QUEUE.ID));
    }

    private static Field<Boolean> ofEach(List<OpenSegments> queues, Function<OpenSegments, Condition> test) {
        Map<Field<Integer>, Field<Boolean>> byId = new LinkedHashMap<>();
        queues.forEach(one -> byId.put(inline(one.queue().id()), test.apply(one)));
        return DSL.choose(QUEUE.ID).mapFields(byId);
    }

    /** {@code EXISTS} is quicker if there is no event, and slower in a backlog. */
    private static Condition isPending(OpenSegments segments, boolean quiet) {
        Condition hasEvent =
                quiet ? DSL.exists(DSL.selectOne().from(segments.table())) : segments.hasEvent(noCondition());
        return hasEvent.or(segments.queue().hasDue());
    }

    /** A failure's second try counts only if it comes soon, and not after a long {@code Retry-After}. An event that waits for a person doesn't count. */
    private static Condition isUndecided(ParkedTable parked) {
        return DSL.exists(DSL.selectOne()
                .from(parked)
                .where("reason IN ('slow_request', 'sink_busy', 'suspected', 'undecided')")
                .and("reason IN ('slow_request', 'sink_busy') OR next_attempt_at < now() + interval '15 s'")
                .and("reason <> 'sink_busy' OR fix IS NULL AND NOT rowpost._awaits_acceptance(capture_id)"));
    }
}
