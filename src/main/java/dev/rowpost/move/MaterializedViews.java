package dev.rowpost.move;

import dev.rowpost.api.TableName;
import dev.rowpost.postgres.Quote;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Fills the target's materialized views, which a move creates empty and no queue carries. */
final class MaterializedViews {
    // A view comes after those that it reads, also through plain views.
    private static final String IN_ORDER = """
            WITH RECURSIVE reads (view, relation) AS (
                SELECT oid, oid FROM pg_class WHERE relkind = 'm' AND relispopulated
                UNION
                SELECT view, refobjid FROM reads JOIN pg_rewrite r ON ev_class = relation AND rulename = '_RETURN'
                JOIN pg_depend d ON (d.classid, d.objid, d.refclassid) = (r.tableoid, r.oid, 'pg_class'::regclass))
            SELECT nspname, relname FROM reads JOIN pg_class c ON c.oid = view JOIN pg_namespace n ON n.oid = relnamespace
            GROUP BY 1, 2 ORDER BY count(*), 1, 2""";

    private MaterializedViews() {}

    /**
     * Refreshes those that the source has filled, each in a transaction of its own and with the role's own settings. Returns
     * those for which that worked. {@link Losses} reports the others.
     */
    static List<TableName> refresh(Databases databases, Predicate<String> leftBehind) throws SQLException {
        List<TableName> refreshed = new ArrayList<>();
        List<TableName> views = databases
                .source()
                .read(() -> databases
                        .source()
                        .query(IN_ORDER, List.of(), row -> new TableName(row.getString(1), row.getString(2))));
        for (TableName view : views) {
            if (!leftBehind.test(view.toString()) && databases.target().read(() -> databases.targetHas(view))) {
                try {
                    databases
                            .target()
                            .run(
                                    "SET TRANSACTION READ WRITE; SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = '10s';"
                                            + " REFRESH MATERIALIZED VIEW " + Quote.name(view));
                    databases.target().connection().commit();
                    refreshed.add(view);
                } catch (SQLException e) {
                    if (!databases.target().rollback()) {
                        throw e;
                    }
                }
            }
        }
        return refreshed;
    }
}
