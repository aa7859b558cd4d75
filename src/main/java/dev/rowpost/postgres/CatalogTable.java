package dev.rowpost.postgres;

import dev.rowpost.api.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A table, as a database's catalog has it now.
 *
 * @param name its name
 * @param oid its own OID
 * @param partitionKey as {@code PARTITION BY} takes it, or an empty text if the table isn't partitioned
 * @param root the OID of the table, or of the top table if it is a partition
 * @param comment its comment, or an empty text
 * @param hasInsertTrigger whether a trigger may fill in columns before an insert
 * @param captured whether it feeds a queue
 * @param columns its columns, in order
 * @param uniques its unique indexes over plain columns of all rows, the primary key first
 */
public record CatalogTable(
        TableName name,
        long oid,
        String partitionKey,
        long root,
        String comment,
        boolean hasInsertTrigger,
        boolean captured,
        List<CatalogColumn> columns,
        List<Unique> uniques) {

    /** A unique index, with its columns in the index's order. */
    public record Unique(String name, boolean primary, List<String> columns) {}

    private record Head(
            TableName name,
            long oid,
            long root,
            String comment,
            boolean hasInsertTrigger,
            boolean captured,
            String partitionKey) {}

    private static final String HEAD = """
            SELECT c.oid, coalesce(pg_partition_root(c.oid)::oid, c.oid), coalesce(obj_description(c.oid, 'pg_class'), ''),
                   EXISTS (SELECT FROM pg_trigger g WHERE g.tgrelid = c.oid AND g.tgtype & 7 = 7),
                   EXISTS (SELECT FROM pg_trigger g WHERE g.tgrelid = c.oid AND g.tgname ~ '^!rowpost_[0-9]'),
                coalesce(pg_get_partkeydef(c.oid), ''), w.schema, w.name
            FROM unnest(?::text[], ?::text[]) w (schema, name) JOIN pg_namespace n ON n.nspname = w.schema::name
            JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = w.name::name
            WHERE c.relkind IN ('r', 'p', 'm', 'v', 'f')""";
    private static final String COLUMNS = """
            SELECT a.attnum, a.attname, format_type(a.atttypid, a.atttypmod), format_type(b.oid, -1),
                   coalesce((SELECT o.oprnamespace::regnamespace::text FROM pg_operator o
                             WHERE (o.oprname, o.oprleft, o.oprright, o.oprnamespace)
                                   = ('=', b.oid, b.oid, b.typnamespace)), 'pg_catalog'),
                   coalesce((SELECT ' COLLATE ' || l.collnamespace::regnamespace || '.' || quote_ident(l.collname)
                             FROM pg_collation l WHERE l.oid = a.attcollation AND NOT l.collisdeterministic), ''),
                   b.typtype = 'e', a.attnotnull,
                   CASE WHEN a.attgenerated = 'v' THEN 'VIRTUAL' WHEN a.attgenerated = 's' THEN 'STORED'
                        WHEN a.attidentity = 'a' THEN 'IDENTITY'
                        WHEN (a.attnotnull OR d.typnotnull) AND NOT a.atthasdef AND a.attidentity = ''
                             AND d.typdefault IS NULL THEN 'REQUIRED'
                        ELSE 'OPTIONAL' END, a.attrelid AS table_oid
            FROM pg_attribute a JOIN pg_type d ON d.oid = a.atttypid, LATERAL (
                WITH RECURSIVE under AS (
                    SELECT d.oid, d.typtype, d.typbasetype, d.typnamespace
                    UNION ALL
                    SELECT t.oid, t.typtype, t.typbasetype, t.typnamespace
                    FROM under u JOIN pg_type t ON t.oid = u.typbasetype)
                SELECT * FROM under WHERE typtype <> 'd') b
            WHERE a.attrelid = ANY (?::int8[]::oid[]) AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum""";
    private static final String UNIQUES = """
            SELECT c.relname, i.indisprimary,
                   ARRAY(SELECT a.attname::text FROM unnest(i.indkey) WITH ORDINALITY k(number, place)
                         JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.number
                         WHERE k.place <= i.indnkeyatts ORDER BY k.place), i.indrelid AS table_oid
            FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
            WHERE i.indrelid = ANY (?::int8[]::oid[]) AND i.indisunique AND i.indisvalid
              AND i.indpred IS NULL AND i.indexprs IS NULL
            ORDER BY i.indisprimary DESC, c.relname""";

    /**
     * Looks a table up. Call it inside {@link SqlSession#read} or {@link SqlSession#write}, so that types print with
     * schemas.
     */
    public static Optional<CatalogTable> find(SqlSession session, TableName name) throws SQLException {
        return Optional.ofNullable(findAll(session, List.of(name)).get(name));
    }

    /** The same for any number of tables, in the same three statements. A table that doesn't exist is left out. */
    public static Map<TableName, CatalogTable> findAll(SqlSession session, List<TableName> names) throws SQLException {
        List<Head> heads = session.query(
                HEAD,
                List.of(
                        names.stream().map(TableName::schema).toArray(String[]::new),
                        names.stream().map(TableName::table).toArray(String[]::new)),
                row -> new Head(
                        new TableName(row.getString(7), row.getString(8)),
                        row.getLong(1),
                        row.getLong(2),
                        row.getString(3),
                        row.getBoolean(4),
                        row.getBoolean(5),
                        row.getString(6)));
        if (heads.isEmpty()) {
            return Map.of();
        }
        long[] oids = heads.stream().mapToLong(Head::oid).toArray();
        Map<Long, List<CatalogColumn>> columns = byTable(
                session,
                COLUMNS,
                oids,
                row -> new CatalogColumn(
                        row.getInt(1),
                        row.getString(2),
                        row.getString(3),
                        row.getString(4),
                        row.getString(5),
                        row.getString(6),
                        row.getBoolean(7),
                        row.getBoolean(8),
                        CatalogColumn.Fill.valueOf(row.getString(9))));
        Map<Long, List<Unique>> uniques = byTable(
                session,
                UNIQUES,
                oids,
                row -> new Unique(row.getString(1), row.getBoolean(2), SqlSession.texts(row, 3)));
        Map<TableName, CatalogTable> tables = new HashMap<>();
        for (Head head : heads) {
            tables.put(
                    head.name(),
                    new CatalogTable(
                            head.name(),
                            head.oid(),
                            head.partitionKey(),
                            head.root(),
                            head.comment(),
                            head.hasInsertTrigger(),
                            head.captured(),
                            columns.getOrDefault(head.oid(), List.of()),
                            uniques.getOrDefault(head.oid(), List.of())));
        }
        return tables;
    }

    /** Groups a query's rows by their column {@code table_oid}, and keeps their order. */
    private static <T> Map<Long, List<T>> byTable(
            SqlSession session, String sql, long[] oids, SqlSession.Reader<T> reader) throws SQLException {
        Map<Long, List<T>> groups = new HashMap<>();
        session.query(
                sql,
                List.of(oids),
                row -> groups.computeIfAbsent(row.getLong("table_oid"), oid -> new ArrayList<>())
                        .add(reader.read(row)));
        return groups;
    }

    public Optional<CatalogColumn> column(String wanted) {
        return columns.stream().filter(column -> column.name().equals(wanted)).findFirst();
    }

    /** A unique index over exactly these columns, in any order. */
    public Optional<Unique> uniqueOver(Collection<String> names) {
        return uniques.stream()
                .filter(unique -> Set.copyOf(unique.columns()).equals(Set.copyOf(names)))
                .findFirst();
    }

    /** Its name as SQL. */
    public String sql() {
        return Quote.name(name);
    }
}
