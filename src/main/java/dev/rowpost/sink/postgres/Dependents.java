package dev.rowpost.sink.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.SqlSession;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What PostgreSQL wants out of the way before a column changes its type. Views, triggers, rules and policies are dropped
 * and created again, in the same transaction. A generated column becomes a plain one, and takes the source's values.
 */
record Dependents(List<String> drops, List<String> creates) {
    private static final String SQL = resource();

    static Dependents of(SqlSession target, CatalogTable table, String column) throws SQLException {
        Deque<String> drops = new ArrayDeque<>();
        List<String> creates = new ArrayList<>();
        for (List<String> row : target.rows(SQL, table.oid(), column)) {
            drops.addFirst(row.get(0));
            creates.add(row.get(1));
        }
        creates.removeIf(String::isEmpty);
        return new Dependents(List.copyOf(drops), creates);
    }

    String around(String sql) {
        return Stream.of(drops, List.of(sql), creates).flatMap(List::stream).collect(Collectors.joining("; "));
    }

    void drop(SqlSession target) throws SQLException {
        target.run(String.join("; ", drops));
    }

    void create(SqlSession target) throws SQLException {
        target.run(String.join("; ", creates));
    }

    private static String resource() {
        try (InputStream in = Objects.requireNonNull(Dependents.class.getResourceAsStream("dependents.sql"))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
