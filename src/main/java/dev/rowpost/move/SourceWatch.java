package dev.rowpost.move;

import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Remembers what queries have found in the source, to show later whether data that fires no trigger has changed. */
final class SourceWatch {
    // Any write adds or removes a row version, and a new one has its transaction's id.
    private static final String VERSIONS =
            "SELECT count(*) || ' ' || coalesce(sum(hashtextextended(xmin::text, 0)), 0) FROM ONLY %s";

    private final SqlSession source;
    private final Map<String, Optional<String>> answers = new LinkedHashMap<>();
    private final List<String> tables = new ArrayList<>();

    SourceWatch(SqlSession source) {
        this.source = source;
    }

    void add(Databases.Relation table) throws SQLException {
        addWithoutLock(table);
        if (table.kind().equals("r")) {
            tables.add("ONLY " + table.sql());
        }
    }

    /** Also takes a sequence. */
    void addWithoutLock(Databases.Relation relation) throws SQLException {
        read((relation.kind().equals("S") ? "SELECT (last_value, is_called) FROM %s" : VERSIONS)
                .formatted(relation.sql()));
    }

    /** Makes writers of the tables wait until this transaction ends. Readers don't wait. */
    void lockTables() throws SQLException {
        if (!tables.isEmpty()) {
            source.run("SET LOCAL lock_timeout = '5s'; SET LOCAL idle_in_transaction_session_timeout = '20s'; LOCK "
                    + String.join(", ", tables) + " IN SHARE MODE; SET LOCAL lock_timeout TO DEFAULT");
        }
    }

    /** Runs a query as {@link #value} does, and remembers its answer. */
    Optional<String> read(String sql) throws SQLException {
        Optional<String> answer = value(source, sql);
        answers.putIfAbsent(sql, answer);
        return answer;
    }

    boolean hasChanged() throws SQLException {
        for (Map.Entry<String, Optional<String>> before : answers.entrySet()) {
            if (!value(source, before.getKey()).equals(before.getValue())) {
                return true;
            }
        }
        return false;
    }

    /** Empty if the rows can't be read: they aren't there, aren't populated, or are closed to this role. */
    static Optional<String> value(SqlSession session, String sql) throws SQLException {
        try {
            return session.peek(() -> Optional.of(session.firstText(sql)));
        } catch (SQLException e) {
            if (PostgresErrors.state(e).matches("42...|3F000|55000")) {
                return Optional.empty();
            }
            throw e;
        }
    }
}
