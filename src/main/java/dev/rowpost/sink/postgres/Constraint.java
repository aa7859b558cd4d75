package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;

/**
 * A constraint or an index of a table or of its partitions, a foreign key that refers to it, or a check of one of its domains.
 *
 * @param domain its domain, or an empty text
 * @param definition what it requires, in terms that are the same in another database
 * @param columns those of the table that it involves
 * @param referenced those of the table that it refers to, if it is a foreign key
 */
record Constraint(
        String name,
        Kind kind,
        String domain,
        String definition,
        List<String> columns,
        List<String> referenced,
        String dropSql) {
    /** In the order in which to drop them. */
    enum Kind {
        FOREIGN_KEY,
        CHECK,
        PRIMARY_KEY,
        /** Also an exclusion constraint. */
        UNIQUE,
        INDEX
    }

    private static final String ALL = """
            WITH RECURSIVE top AS (SELECT oid, reltype FROM pg_class WHERE oid = ?::int8::oid),
            tree (member) AS (SELECT oid FROM top UNION SELECT relid FROM top, pg_partition_tree(oid)),
            given (type) AS (SELECT reltype FROM top), %s
            SELECT conname, CASE contype WHEN 'f' THEN 'FOREIGN_KEY' ELSE 'CHECK' END, coalesce(format_type(nullif(contypid, 0), NULL), ''),
                CASE contype WHEN 'f' THEN concat((SELECT relname FROM pg_class WHERE oid = conrelid AND NOT own), child, parent, confdeltype, confupdtype)
                    ELSE pg_get_expr(conbin, conrelid) END,
                CASE WHEN own THEN child ELSE '{}' END, CASE WHEN confrelid IN (TABLE tree) THEN parent ELSE '{}' END,
                CASE conrelid WHEN 0 THEN format('ALTER DOMAIN %%s DROP CONSTRAINT IF EXISTS %%I', contypid::regtype, conname)
                    ELSE format('ALTER TABLE %%s DROP CONSTRAINT IF EXISTS %%I', conrelid::regclass, conname) END
            FROM pg_constraint, LATERAL (SELECT conrelid IN (TABLE tree),
                ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey) ORDER BY array_position(conkey, attnum)),
                ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = confrelid AND attnum = ANY (confkey) ORDER BY array_position(confkey, attnum))
            ) sides (own, child, parent)
            WHERE contype IN ('c', 'f') AND coninhcount = 0 AND conparentid = 0 AND (own OR confrelid IN (TABLE tree) OR contypid IN (TABLE used))
            UNION ALL
            SELECT relname, CASE WHEN indisprimary THEN 'PRIMARY_KEY' WHEN indisunique OR indisexclusion THEN 'UNIQUE' ELSE 'INDEX' END, '',
                concat(indisunique, substring(pg_get_indexdef(indexrelid) FROM ' USING .*'), k.conexclop::regoperator[]),
                ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = indrelid AND (attnum = ANY (indkey) OR attnum IN (
                    SELECT refobjsubid FROM pg_depend WHERE (classid, objid, refobjid) = ('pg_class'::regclass, indexrelid, indrelid)))), '{}',
                CASE WHEN k.oid IS NULL THEN format('DROP INDEX IF EXISTS %%s', indexrelid::regclass)
                    ELSE format('ALTER TABLE %%s DROP CONSTRAINT IF EXISTS %%I', indrelid::regclass, conname) END
            FROM tree JOIN pg_index ON indrelid = member JOIN pg_class c ON c.oid = indexrelid AND NOT relispartition
            LEFT JOIN pg_constraint k ON (conrelid, conindid) = (indrelid, indexrelid) AND contype IN ('p', 'u', 'x')""".formatted(UserType.USED);

    static List<Constraint> of(SqlSession session, CatalogTable table) throws SQLException {
        return session
                .query(
                        ALL,
                        List.of(table.oid()),
                        row -> new Constraint(
                                row.getString(1),
                                Kind.valueOf(row.getString(2)),
                                row.getString(3),
                                row.getString(4),
                                SqlSession.texts(row, 5),
                                SqlSession.texts(row, 6),
                                row.getString(7)))
                .stream()
                .sorted(Comparator.comparing(Constraint::kind).thenComparing(Constraint::name))
                .toList();
    }

    boolean involves(String column) {
        return columns.contains(column) || referenced.contains(column);
    }

    boolean requiresSameAs(Constraint other) {
        return domain.equals(other.domain) && definition.equals(other.definition);
    }
}
