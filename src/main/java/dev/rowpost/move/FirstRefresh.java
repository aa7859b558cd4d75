package dev.rowpost.move;

import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.List;

/** Fills the target's materialized views once the rows are there. The cut-over says if one needs another refresh. */
record FirstRefresh(SqlSession source, SqlSession target, Scope scope) {
    // A view comes after those that it reads, also through plain views.
    private static final String VIEWS = """
            WITH RECURSIVE reads (top, relation) AS (
                SELECT oid, oid FROM %s c WHERE relkind = 'm' AND relispopulated = ?
                UNION
                SELECT top, refobjid FROM reads JOIN pg_rewrite r ON ev_class = relation
                JOIN pg_depend ON (classid, objid, refclassid) = (r.tableoid, r.oid, 'pg_class'::regclass)
            )
            SELECT top::regclass FROM reads GROUP BY top ORDER BY count(*), top""";

    void fill(MoveListener listener) throws SQLException {
        List<List<String>> wanted = source.read(() -> source.rows(VIEWS.formatted(scope.relations()), true));
        for (List<String> view : target.read(() -> target.rows(VIEWS.formatted(scope.relations()), false))) {
            if (wanted.contains(view)) {
                listener.note("Refreshing the materialized view " + view.get(0) + ".");
                try {
                    // Under the role's own time zone and search path, as the application would.
                    target.run("SET LOCAL statement_timeout = 0; REFRESH MATERIALIZED VIEW %1$s; ANALYZE %1$s"
                            .formatted(view.get(0)));
                    target.connection().commit();
                } catch (SQLException e) {
                    if (!target.rollback()) {
                        throw e;
                    }
                    listener.note("That failed, so refresh it before the cut-over: " + PostgresErrors.message(e));
                }
            }
        }
    }
}
