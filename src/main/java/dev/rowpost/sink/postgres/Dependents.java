package dev.rowpost.sink.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.sink.Failures;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What PostgreSQL wants out of the way before a column changes its type. Views, triggers, rules and policies are dropped
 * and created again, in the same transaction. A generated column becomes a plain one, and takes the source's values.
 */
record Dependents(String column, List<Dependent> inOrderOfCreation) {
    /** @param view its name if it is a view, or an empty text */
    record Dependent(String drop, String create, String view) {}

    private static final String SQL = resource();

    static Dependents of(SqlSession target, CatalogTable table, String column) throws SQLException {
        return new Dependents(
                column + " in the target's " + table.name(),
                target.query(
                        SQL,
                        List.of(table.oid(), column),
                        row -> new Dependent(row.getString(1), row.getString(2), row.getString(3))));
    }

    String around(String sql) {
        return Stream.of(
                        drops().stream(),
                        Stream.of(sql),
                        inOrderOfCreation.stream().map(Dependent::create))
                .flatMap(statements -> statements)
                .filter(statement -> !statement.isEmpty())
                .collect(Collectors.joining("; "));
    }

    void drop(SqlSession target) throws SQLException {
        target.run(String.join("; ", drops()));
    }

    /** @param droppedViews those that the source has dropped. One that no longer works isn't created again. */
    void create(SqlSession target, List<String> droppedViews) throws SQLException {
        for (Dependent dependent : inOrderOfCreation) {
            if (!SchemaChange.attempt(target, dependent.create()) && !droppedViews.contains(dependent.view())) {
                throw new CopyBusyException(Failures.outage(
                                "the source's new type for " + column
                                        + " doesn't suit a view, trigger, rule or policy that uses it",
                                "Write it anew once the type has changed",
                                dependent.drop() + " CASCADE")
                        .failure());
            }
        }
    }

    private List<String> drops() {
        List<String> drops =
                new ArrayList<>(inOrderOfCreation.stream().map(Dependent::drop).toList());
        Collections.reverse(drops);
        return drops;
    }

    private static String resource() {
        try (InputStream in = Objects.requireNonNull(Dependents.class.getResourceAsStream("dependents.sql"))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
