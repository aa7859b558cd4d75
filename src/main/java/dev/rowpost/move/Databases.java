package dev.rowpost.move;

import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.Partitions;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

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

    /**
     * A table or sequence in which an extension keeps data of the user.
     *
     * @param condition the extension's {@code WHERE} clause for the user's rows, or an empty text for all rows
     */
    record ExtensionData(Relation relation, String extension, String condition) {
        String rowsSql() {
            return "(SELECT * FROM ONLY " + relation.sql() + " " + condition + "\n)";
        }
    }

    private static final String EXTENSION_DATA = """
            SELECT c.oid, n.nspname, c.relname, c.relkind, extname, CASE c.relkind WHEN 'S' THEN 'WHERE is_called' ELSE condition END
            FROM pg_extension, unnest(extconfig, extcondition) config (relation, condition)
            JOIN pg_class c ON c.oid = relation JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE c.relkind IN ('r', 'S') ORDER BY c.oid""";
    // An extension brings and fills its own relations, but for its ExtensionData.
    private static final String RELATIONS = """
            SELECT c.oid, n.nspname, c.relname, c.relkind FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE strpos(?, c.relkind::text) > 0 AND n.nspname !~ '^(pg_.*|information_schema|rowpost_target)$' AND NOT (n.nspname = 'rowpost' AND %s)
                AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
            ORDER BY c.oid""".formatted(OwnObjects.RELATION);

    /** The application's relations of these kinds, oldest first. */
    List<Relation> relations(String kinds) throws SQLException {
        return source.query(RELATIONS, List.of(kinds), Databases::relation);
    }

    static List<ExtensionData> extensionData(SqlSession session) throws SQLException {
        return session.query(
                EXTENSION_DATA, List.of(), row -> new ExtensionData(relation(row), row.getString(5), row.getString(6)));
    }

    private static Relation relation(ResultSet row) throws SQLException {
        return new Relation(row.getLong(1), new TableName(row.getString(2), row.getString(3)), row.getString(4));
    }

    /** The OIDs of these tables of the source, and of their partitions. */
    Set<Long> withPartitions(List<Table> tables) throws SQLException {
        return Set.copyOf(source.query(
                "SELECT coalesce(relid, t)::oid FROM unnest(?::text[]::regclass[]) t LEFT JOIN pg_partition_tree(t) ON true",
                List.of((Object)
                        tables.stream().map(table -> Quote.name(table.name())).toArray(String[]::new)),
                row -> row.getLong(1)));
    }

    /** The tables, partitions and sequences that have another name in the target, both as PostgreSQL prints them. */
    Map<String, String> copyNames(Map<TableName, TableName> sequences) throws SQLException {
        Map<TableName, TableName> pairs = new LinkedHashMap<>(sequences);
        List<TableName> partitioned =
                relations("p").stream().map(Relation::name).toList();
        for (Map.Entry<TableName, TableName> pair : copies.entrySet()) {
            pairs.put(pair.getKey(), pair.getValue());
            if (partitioned.contains(pair.getKey())) {
                pairs.putAll(Partitions.names(
                        source,
                        CatalogTable.find(source, pair.getKey()).orElseThrow(),
                        target,
                        CatalogTable.find(target, pair.getValue()).orElseThrow()));
            }
        }
        Map<String, String> names = new LinkedHashMap<>();
        for (Map.Entry<TableName, TableName> pair : pairs.entrySet()) {
            if (!pair.getKey().equals(pair.getValue())) {
                names.put(printed(pair.getKey()), printed(pair.getValue()));
            }
        }
        return names;
    }

    String printed(TableName name) throws SQLException {
        return source.rows("SELECT format('%I.%I', ?::name, ?::name)", name.schema(), name.table())
                .get(0)
                .get(0);
    }

    boolean targetHas(TableName name) throws SQLException {
        return !target.rows(
                        "SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE n.nspname = ?::name AND c.relname = ?::name",
                        name.schema(),
                        name.table())
                .isEmpty();
    }
}
