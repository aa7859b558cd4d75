package dev.rowpost.queue;

import static org.jooq.impl.DSL.cast;
import static org.jooq.impl.DSL.val;
import static org.jooq.impl.SQLDataType.BIGINT;
import static org.jooq.impl.SQLDataType.BLOB;

import dev.rowpost.api.Failure;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jooq.JSONB;
import org.jspecify.annotations.Nullable;

/** The part of {@link MarkWriter} that parks events, and that tells the events which wait for a route when to go on. */
record ParkWriter(Transaction transaction, QueueTables queue) {
    private static final String MARK = """
            {"id": %s, "lane": %s, "is_parked": %s, "status": "%s", "reason": "%s", "attempts": %s, "delay_ms": %s,
             "route": %s, "last_error": %s, "cause": %s, "advice": %s, "fix": %s}""";

    /** {@code R__fn_park.sql} describes the JSON. Errors and routes are passed beside it, so nothing needs escaping. */
    void park(List<Mark.Parked> marks) {
        Map<String, Integer> texts = new LinkedHashMap<>();
        Function<Optional<String>, String> position = text -> text.map(known ->
                        texts.computeIfAbsent(known, added -> texts.size()).toString())
                .orElse("null");
        StringJoiner json = new StringJoiner(",", "[", "]");
        for (Mark.Parked mark : marks) {
            Optional<Failure> failure = Optional.ofNullable(mark.failure());
            json.add(MARK.formatted(
                    mark.event().id(),
                    mark.event().lane(),
                    mark.event().parked() != null,
                    mark.state().status(),
                    mark.state().reason(),
                    mark.attempts(),
                    mark.delay() == null ? null : mark.delay().toMillis(),
                    position.apply(Optional.ofNullable(mark.route())),
                    position.apply(failure.map(Failure::message).map(ErrorText::clean)),
                    position.apply(failure.map(Failure::cause).map(ErrorText::clean)),
                    position.apply(failure.map(Failure::advice).map(ErrorText::clean)),
                    position.apply(failure.map(Failure::fix))));
        }
        transaction.call("_park", queue.id(), JSONB.valueOf(json.toString()), utf8(texts.keySet().stream()));
    }

    /**
     * Tells {@code _advance_routes} which routes took events and which didn't. It makes more waiting events due for the
     * first, and schedules a probe for the others.
     *
     * @param done the events that have moved to history
     */
    void advanceRoutes(List<ClaimedEvent> done, Marks marks) {
        Set<String> busy = marks.parked().stream()
                .filter(mark -> mark.state() == State.SINK_BUSY)
                .map(Mark.Parked::route)
                .filter(Objects::nonNull)
                .collect(Collectors.toSet());
        List<String> took = new ArrayList<>();
        for (ClaimedEvent event : done) {
            String route = marks.routes().isEmpty() ? null : marks.routes().get(event.id());
            if (event.parkedRoute() != null) {
                took.add(event.parkedRoute());
            } else if (route != null && busy.contains(route)) {
                took.add(route);
            }
        }
        List<Mark.Parked> routed = new ArrayList<>();
        for (Mark.Parked mark : marks.parked()) {
            if (mark.state() == State.ENDPOINT_DISABLED) {
                took.add(Objects.requireNonNull(mark.route())); // The route's waiting events are to fail too.
            } else if (mark.route() != null) {
                routed.add(mark);
            }
        }
        if (!took.isEmpty() || !routed.isEmpty()) {
            // A busy route that has just taken events has room again.
            Set<String> moving = Set.copyOf(took);
            Field<?> waits = Sql.array(
                    BIGINT,
                    routed,
                    mark -> mark.state() == State.ROUTE_DOWN
                                    || (mark.state() == State.SINK_BUSY && !moving.contains(mark.route()))
                            ? Objects.requireNonNull(mark.delay()).toMillis()
                            : 0);
            transaction.call(
                    "_advance_routes",
                    queue.id(),
                    utf8(took.stream()),
                    utf8(routed.stream().map(Mark.Parked::route)),
                    waits);
        }
    }

    private static Field<?> utf8(Stream<@Nullable String> texts) {
        return cast(val(Sql.utf8Text(texts)), BLOB.array());
    }
}
