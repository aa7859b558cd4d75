package dev.rowpost.queue;

import dev.rowpost.endpoint.Endpoint;
import dev.rowpost.postgres.SqlSession;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** A queue's endpoints, within one transaction. {@code R__fn_endpoints_in_claims.sql} explains each call. */
public final class Endpoints {
    private static final RenderedQuery FIND =
            new RenderedQuery("SELECT * FROM rowpost._endpoints_of(?, ?::bytea[])", List.of("queue", "routes"));
    private static final RenderedQuery LOCK =
            new RenderedQuery("SELECT * FROM rowpost._lock_endpoints(?, ?::uuid[])", List.of("queue", "ids"));
    private static final RenderedQuery NOTE = new RenderedQuery(
            "SELECT rowpost._note_endpoints(?, ?::uuid[], ?::uuid[], ?::text[], ?::bytea[], ?)",
            List.of("queue", "ids", "revisions", "results", "errors", "give up"));

    /**
     * What a claim's requests have shown of an endpoint.
     *
     * @param error for {@code last_error}, unless one was delivered
     */
    public record Result(Endpoint endpoint, Kind kind, String error) {
        /** If a claim has several results for an endpoint, the last of these counts. */
        public enum Kind {
            FAILED,
            DELIVERED,
            GONE
        }
    }

    private final Transaction transaction;
    private final String queue;

    Endpoints(Transaction transaction, String queue) {
        this.transaction = transaction;
        this.queue = queue;
    }

    /** The endpoint of each of these routes that has one. */
    public Map<String, Endpoint> find(Collection<String> routes) {
        Map<String, Endpoint> found = new HashMap<>();
        transaction
                .prepared()
                .fetch(
                        FIND,
                        Map.of("queue", queue, "routes", Sql.utf8Text(routes.stream())),
                        row -> Map.entry(row.getString("route"), read(row)))
                .forEach(entry -> found.put(entry.getKey(), entry.getValue()));
        return found;
    }

    private static Endpoint read(ResultSet row) throws SQLException {
        List<String> names = SqlSession.texts(row, row.findColumn("header_names"));
        List<String> values = SqlSession.texts(row, row.findColumn("header_values"));
        Map<String, String> headers = new LinkedHashMap<>();
        for (int i = 0; i < names.size(); i++) {
            headers.put(names.get(i), values.get(i));
        }
        return new Endpoint(
                row.getObject("id", UUID.class),
                row.getObject("revision", UUID.class),
                row.getString("url"),
                SqlSession.texts(row, row.findColumn("secrets")),
                SqlSession.texts(row, row.findColumn("types")),
                headers,
                row.getBoolean("disabled"),
                Optional.ofNullable(row.getObject("failing_ms", Long.class)).map(Duration::ofMillis));
    }

    /** Keeps these endpoints from changing until the commit. Returns a test for those that are locked, and as they were read. */
    public Predicate<Endpoint> lock(Collection<Endpoint> endpoints) {
        Map<UUID, Boolean> disabledByRevision = transaction
                .prepared()
                .fetch(
                        LOCK,
                        Map.of("queue", queue, "ids", array(endpoints, Endpoint::id)),
                        row -> Map.entry(row.getObject("revision", UUID.class), row.getBoolean("disabled")))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        return endpoint -> Objects.equals(disabledByRevision.get(endpoint.revision()), endpoint.disabled());
    }

    /** Call it last: it is sent with the commit. */
    public void note(Collection<Result> results, Duration giveUpAfter) {
        transaction
                .prepared()
                .defer(
                        NOTE,
                        Map.ofEntries(
                                Map.entry("queue", queue),
                                Map.entry(
                                        "ids",
                                        array(
                                                results,
                                                result -> result.endpoint().id())),
                                Map.entry(
                                        "revisions",
                                        array(
                                                results,
                                                result -> result.endpoint().revision())),
                                Map.entry(
                                        "results",
                                        array(
                                                results,
                                                result -> result.kind().name().toLowerCase(Locale.ROOT))),
                                Map.entry(
                                        "errors",
                                        Sql.utf8Text(results.stream().map(result -> ErrorText.clean(result.error())))),
                                Map.entry("give up", giveUpAfter.toMillis())));
    }

    /** For elements that need no quotes. */
    private static <T> String array(Collection<T> items, Function<T, Object> element) {
        return items.stream().map(element).map(Object::toString).collect(Collectors.joining(",", "{", "}"));
    }
}
