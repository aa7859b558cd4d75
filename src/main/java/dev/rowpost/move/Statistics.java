package dev.rowpost.move;

import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** The {@code ANALYZE} statements for the target's tables. */
record Statistics(SqlSession target, Scope scope) {
    // A partitioned table's statement covers its partitions.
    private static final String ALL = """
            SELECT 'ANALYZE ' || oid::regclass FROM %s c WHERE relkind IN ('r', 'p') AND NOT relispartition
            ORDER BY pg_relation_size(oid) DESC""";
    // Autovacuum has the same rule by default.
    private static final String OUTDATED = """
            SELECT 'ANALYZE (SKIP_LOCKED) ' || oid::regclass FROM %s c
            WHERE relkind = 'r' AND (reltuples < 0 OR pg_stat_get_mod_since_analyze(oid) > reltuples / 10)
            ORDER BY pg_relation_size(oid)""";

    List<String> statements() throws SQLException {
        return statements(ALL);
    }

    /** Analyzes the tables that have changed much, smallest first, and leaves to autovacuum what it has no time for. */
    void refresh(Duration time) throws SQLException {
        long deadline = System.nanoTime() + time.toNanos();
        for (String sql : statements(OUTDATED)) {
            long millis = Duration.ofNanos(deadline - System.nanoTime()).toMillis();
            if (millis <= 0) {
                return;
            }
            try {
                target.write(() -> {
                    target.run("SET LOCAL statement_timeout = " + millis + "; " + sql);
                    return true;
                });
            } catch (SQLException e) {
                if (!PostgresErrors.state(e).equals("57014")) {
                    throw e;
                }
            }
        }
    }

    private List<String> statements(String query) throws SQLException {
        return target.read(() -> target.query(query.formatted(scope.relations()), List.of(), row -> row.getString(1)));
    }
}
