package dev.rowpost.queue;

import static dev.rowpost.queue.jooq.Tables.QUEUE;
import static java.time.temporal.ChronoUnit.MICROS;
import static org.jooq.impl.DSL.any;
import static org.jooq.impl.DSL.function;
import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.noCondition;
import static org.jooq.impl.DSL.select;
import static org.jooq.impl.SQLDataType.INTEGER;

import dev.rowpost.postgres.SqlSession;
import dev.rowpost.queue.jooq.tables.ParkedTable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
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
     * Reads the queues with one request.
     *
     * @param quiet whether they are likely to be empty and have no sealed segment. If not, there is only one.
     */
    static PollResult read(Transaction transaction, List<OpenSegments> queues, boolean quiet) {
        List<RenderedQuery> queries = new ArrayList<>();
        for (int first = 0; first < queues.size(); first += QUEUES_PER_STATEMENT) {
            List<OpenSegments> some = queues.subList(first, Math.min(queues.size(), first + QUEUES_PER_STATEMENT));
            List<?> key = some.stream()
                    .map(one -> List.of(one.queue().id(), one.queue().laneCount(), one.names()))
                    .toList();
            queries.add(RenderedQuery.once(() -> query(some, quiet), "state", key, quiet));
        }
        List<QueueState> states = new ArrayList<>();
        List<Duration> times = transaction.prepared().fetch(queries, Map.of(), row -> {
            states.add(state(row, queues.get(0)));
            return Duration.of(row.getLong("micros"), MICROS);
        });
        if (states.size() < queues.size()) {
            throw new NoDataFoundException();
        }
        return new PollResult(states, Collections.max(times));
    }

    private static QueueState state(ResultSet row, OpenSegments segments) throws SQLException {
        List<String> open = SqlSession.texts(row, 1);
        Long untilTimer = row.getObject(9, Long.class);
        Long untilDue = row.getObject(10, Long.class);
        return new QueueState(
                row.getBoolean(2),
                row.getBoolean(3) || (untilDue != null && untilDue <= 0) || !segments.cover(open),
                row.getBoolean(4),
                row.getBoolean(5),
                row.getBoolean(6),
                row.getBoolean(7),
                row.getBoolean(8),
                untilTimer != null && untilTimer <= 0,
                Stream.of(untilTimer, untilDue)
                        .filter(Objects::nonNull)
                        .min(Long::compare)
                        .map(micros -> Duration.of(micros, MICROS))
                        .orElse(null),
                !open.isEmpty());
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
                        ofEach(queues, segments -> hasEvent(segments, quiet)),
                        quiet
                                ? inline(false)
                                : isUndecided(queues.get(0).queue().parked()),
                        isListedBy.apply("_backfilling_queues"),
                        QUEUE.OUTAGE.isNotNull(),
                        isListedBy.apply("_unbuilt_queues"),
                        isListedBy.apply("_repairing_queues"),
                        ofEach(queues, segments -> segments.queue().untilTimer()),
                        ofEach(queues, segments -> segments.queue().untilDue()),
                        DSL.field("(date_part('epoch', clock_timestamp() - now()) * 1e6)::bigint")
                                .as("micros"))
                .from(QUEUE)
                .where(QUEUE.ID.eq(any(ids)))
                .orderBy(function("array_position", INTEGER, ids, QUEUE.ID));
    }

    private static <T> Field<T> ofEach(List<OpenSegments> queues, Function<OpenSegments, Field<T>> value) {
        Map<Field<Integer>, Field<T>> byId = new LinkedHashMap<>();
        queues.forEach(one -> byId.put(inline(one.queue().id()), value.apply(one)));
        return DSL.choose(QUEUE.ID).mapFields(byId);
    }

    /** {@code EXISTS} is quicker if there is no event, and slower in a backlog. */
    private static Condition hasEvent(OpenSegments segments, boolean quiet) {
        return quiet ? DSL.exists(DSL.selectOne().from(segments.table())) : segments.hasEvent(noCondition());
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
