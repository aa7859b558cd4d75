package dev.rowpost.queue;

import dev.rowpost.postgres.Quote;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The tables that can hold a queue's pending events: all but the segments that the janitor has sealed. Others may open at
 * any moment, so what is read through these counts only if the same statement, or a later one, finds the same set.
 *
 * @param names none if no segment is sealed
 */
record OpenSegments(List<String> names) {
    static OpenSegments read(Transaction transaction, Storage queue) {
        return transaction
                .frequent()
                .fetch(row -> of(row, 1), "SELECT rowpost._open_segments({0})", queue.id())
                .get(0);
    }

    static OpenSegments of(ResultSet row, int column) throws SQLException {
        return new OpenSegments(List.of((String[]) row.getArray(column).getArray()));
    }

    /** Puts them in place of {@code @pending}, which needs an alias. */
    String fill(String template, Storage queue) {
        return template.replace(
                "@pending",
                names.isEmpty()
                        ? "rowpost." + queue.pending().getName()
                        : names.stream()
                                .map(name ->
                                        "SELECT lane, id, size, tableoid, ctid FROM ONLY rowpost." + Quote.name(name))
                                .collect(Collectors.joining(" UNION ALL ", "(", ")")));
    }
}
