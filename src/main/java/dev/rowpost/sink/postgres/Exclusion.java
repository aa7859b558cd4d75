package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;

/**
 * A unique index or an exclusion constraint of the target. Two rows conflict if both meet the predicate and each
 * operator is true of their two values.
 *
 * @param root the OID of the table, or of the top table if the index is on a partition
 * @param table the indexed table as SQL
 * @param expressions a column or an expression for each operator, as SQL
 * @param predicate of the index and of the partition
 * @param immediate whether it is checked for each row, as opposed to after the statement
 */
record Exclusion(
        String name,
        long root,
        String table,
        List<String> expressions,
        List<String> operators,
        String predicate,
        boolean unique,
        boolean nullsConflict,
        boolean immediate,
        String dropSql) {
    private static final String INDEXES = """
            SELECT c.relname, root,
                (SELECT CASE WHEN relhassubclass AND relkind = 'r' THEN 'ONLY ' ELSE '' END FROM pg_class WHERE oid = i.indrelid) || i.indrelid::regclass::text,
                parts.expressions, parts.operators,
                concat_ws(' AND ', 'true', pg_get_expr(i.indpred, i.indrelid), pg_get_partition_constraintdef(i.indrelid)),
                i.indisunique AND NOT i.indisexclusion, to_jsonb(i) @> '{"indnullsnotdistinct": true}', i.indimmediate,
                CASE WHEN k.oid IS NULL THEN format('DROP INDEX %s CASCADE', i.indexrelid::regclass)
                    ELSE format('ALTER TABLE %s DROP CONSTRAINT %I CASCADE', i.indrelid::regclass, k.conname) END
            FROM unnest(?::int8[]::oid[]) root
            CROSS JOIN LATERAL (SELECT root UNION SELECT relid FROM pg_partition_tree(root)) tree (member)
            JOIN pg_index i ON i.indrelid = member AND (i.indisunique OR i.indisexclusion) AND i.indisready
            JOIN pg_class c ON c.oid = i.indexrelid AND NOT c.relispartition
            LEFT JOIN pg_constraint k ON (k.conrelid, k.conindid) = (i.indrelid, i.indexrelid) AND k.contype IN ('p', 'u', 'x')
            CROSS JOIN LATERAL (
                SELECT array_agg('(' || pg_get_indexdef(i.indexrelid, place, false) || ')'
                        || CASE WHEN t.typtype = 'd' THEN '::' || format_type(t.typbasetype, -1) ELSE '' END
                        || coalesce(' COLLATE ' || nullif(i.indcollation[place - 1], 0)::regcollation, '') ORDER BY place),
                    array_agg('OPERATOR(' || o.oprnamespace::regnamespace || '.' || o.oprname || ')' ORDER BY place)
                FROM generate_series(1, i.indnkeyatts) place
                LEFT JOIN pg_attribute a ON (a.attrelid, a.attnum) = (i.indrelid, i.indkey[place - 1])
                LEFT JOIN pg_type t ON t.oid = a.atttypid
                JOIN pg_operator o ON o.oid = coalesce(k.conexclop[place], (
                    SELECT amopopr FROM pg_opclass p JOIN pg_amop m
                        ON (m.amopfamily, m.amoplefttype, m.amoprighttype, m.amopstrategy) = (p.opcfamily, p.opcintype, p.opcintype, 3)
                    WHERE p.oid = i.indclass[place - 1]))) parts (expressions, operators)
            ORDER BY c.relname""";

    static List<Exclusion> read(SqlSession session, Collection<Long> roots) throws SQLException {
        return session.query(
                INDEXES,
                List.of((Object) roots.stream().mapToLong(root -> root).toArray()),
                row -> new Exclusion(
                        row.getString(1),
                        row.getLong(2),
                        row.getString(3),
                        SqlSession.texts(row, 4),
                        SqlSession.texts(row, 5),
                        row.getString(6),
                        row.getBoolean(7),
                        row.getBoolean(8),
                        row.getBoolean(9),
                        row.getString(10)));
    }

    /** Whether its columns include the key, so that rows with different keys never conflict. */
    boolean covers(List<String> key) {
        return unique && !key.isEmpty() && key.stream().allMatch(column -> expressions.contains("(" + column + ")"));
    }

    /** Whether one of its expressions names the column, and not merely its predicate. */
    boolean indexes(CatalogColumn column) {
        return ChangeQuery.names(String.join(" ", expressions), column);
    }
}
