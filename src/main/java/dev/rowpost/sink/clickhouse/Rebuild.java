package dev.rowpost.sink.clickhouse;

import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.sink.Failures;
import dev.rowpost.sink.http.HttpReply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * Fills a table that is to replace one with another key or other types. The rows keep their versions, so this can be repeated,
 * and needs no order with other inserts. A value that doesn't convert exactly becomes NULL. The new table has a new id, so a repair
 * follows and compares every row.
 */
final class Rebuild {
    private final Server server;
    private final CompletableFuture<HttpReply> request;

    Rebuild(Server server, Copy copy, StoredTable old, StoredTable rows) {
        this.server = server;
        request = server.startLong(statement(copy, old, rows), "rowpost-rebuild-" + rows.uuid());
    }

    static SinkUnavailableException underWay(Copy copy) {
        return Failures.outage(copy.name() + " in ClickHouse is being rebuilt with its new key or types", "");
    }

    /** Returns whether it has ended within this time, in any way. */
    boolean await(Duration time) {
        return request.handle((reply, error) -> true)
                .completeOnTimeout(false, time.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    /** Throws if it has failed. */
    void finish() {
        server.finishStatement(request);
    }

    private static String statement(Copy copy, StoredTable old, StoredTable rows) {
        Map<String, String> oldNames = new HashMap<>(copy.namesIn(old));
        old.columns().keySet().forEach(name -> oldNames.putIfAbsent(name, name));
        List<String> columns = new ArrayList<>();
        List<String> values = new ArrayList<>();
        // Under another key, a deleted row could hide one that is there.
        boolean sameKey = rows.sortedBy().stream()
                .map(oldNames::get)
                .collect(Collectors.toSet())
                .equals(old.sortedBy());
        List<String> conditions = new ArrayList<>(List.of(sameKey ? "true" : Copy.DELETED + " = 0"));
        rows.columns().forEach((name, type) -> {
            String was = oldNames.get(name);
            String value = was == null
                    ? "NULL"
                    : convert(
                            Sql.name(was), Objects.requireNonNull(old.columns().get(was)), type);
            if (!value.equals("NULL")) {
                columns.add(name);
                values.add(value);
            }
            if (rows.sortedBy().contains(name)) {
                conditions.add(value + " IS NOT NULL");
            }
        });
        return "INSERT INTO %s (%s) SELECT %s FROM %s%s WHERE %s"
                .formatted(
                        Sql.name(rows.name()),
                        Sql.names(columns),
                        String.join(", ", values),
                        Sql.name(old.name()),
                        sameKey ? "" : " FINAL",
                        String.join(" AND ", conditions));
    }

    /** Goes through text, because ClickHouse has no conversion between some pairs of types. It clamps and rounds, so the text must come back the same. */
    private static String convert(String value, String from, String to) {
        if (from.equals(to)) {
            return value;
        } else if (to.startsWith("Array(")) {
            return from.startsWith("Array(")
                    ? "arrayMap(item -> " + convert("item", inside(from), inside(to)) + ", " + value + ")"
                    : "NULL";
        }
        String converted = "accurateCastOrNull(toString(" + value + "), "
                + Sql.literal(to.startsWith("Nullable(") ? inside(to) : to) + ")";
        return "if(toString(%1$s) = toString(%2$s), %1$s, NULL)".formatted(converted, value);
    }

    private static String inside(String type) {
        return type.substring(type.indexOf('(') + 1, type.length() - 1);
    }
}
