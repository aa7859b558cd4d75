package dev.rowpost.move;

import dev.rowpost.api.TableName;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/**
 * The source and the target, each in a transaction with the settings of {@link SqlSession#read}.
 *
 * @param copies for each captured table, its copy
 */
record Databases(SqlSession source, SqlSession target, Map<TableName, TableName> copies) {
    /** A relation of the source. It has the letter of {@code pg_class.relkind}. */
    record Relation(long oid, TableName name, String kind) {
        String sql() {
            return Quote.name(name);
        }
    }

    // An extension brings and fills its own relations.
    private static final String RELATIONS = """
            SELECT c.oid, n.nspname, c.relname, c.relkind FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE strpos(?, c.relkind::text) > 0 AND n.nspname !~ '^(pg_.*|information_schema|rowpost)$'
                AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
            ORDER BY c.oid""";

    /** The application's relations of these kinds, oldest first. */
    List<Relation> relations(String kinds) throws SQLException {
        return source.query(
                RELATIONS,
                List.of(kinds),
                row -> new Relation(
                        row.getLong(1), new TableName(row.getString(2), row.getString(3)), row.getString(4)));
    }

    boolean targetHas(TableName name) throws SQLException {
        return !target.rows(
                        "SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE n.nspname = ?::name AND c.relname = ?::name",
                        name.schema(),
                        name.table())
                .isEmpty();
    }
}
