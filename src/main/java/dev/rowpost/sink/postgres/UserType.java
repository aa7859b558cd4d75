package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/**
 * An enum, a composite type or a domain.
 *
 * @param name as SQL
 * @param members an enum's values or a composite type's attributes, in order
 * @param memberTypes the attributes' types
 * @param notNull whether it is a domain that refuses NULL
 */
record UserType(String name, Kind kind, List<String> members, List<String> memberTypes, boolean notNull) {
    /** Defines {@code used}: the types at any depth in the columns of {@code given (type)}. */
    static final String USED = """
            used (type) AS (
                SELECT type FROM given
                UNION
                SELECT inside.type FROM used JOIN pg_type t ON t.oid = used.type, LATERAL (
                    SELECT atttypid FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0
                    UNION ALL VALUES (t.typelem), (t.typbasetype)) inside (type)
                WHERE inside.type >= 16384)""";

    private static final String DESCRIBE = """
            SELECT format_type(t.oid, NULL), typtype,
                ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder) || a.names, coalesce(a.types, '{}'), typnotnull
            FROM used JOIN pg_type t ON t.oid = type, LATERAL (
                SELECT array_agg(attname::text ORDER BY attnum), array_agg(format_type(atttypid, atttypmod) ORDER BY attnum)
                FROM pg_attribute WHERE attrelid = typrelid AND attnum > 0 AND NOT attisdropped) a (names, types)
            WHERE typtype IN ('e', 'd') OR (SELECT relkind = 'c' FROM pg_class WHERE oid = typrelid) ORDER BY 1""";

    /** Those in these columns of a table. */
    static List<UserType> in(SqlSession session, CatalogTable table, List<String> columns) throws SQLException {
        return read(
                session,
                "SELECT atttypid FROM pg_attribute WHERE attrelid = ?::int8::oid AND attname = ANY (?::text[])",
                List.of(table.oid(), columns.toArray(String[]::new)));
    }

    /** Those of these names that the database has, and those inside them. It needs no right on their schemas. */
    static List<UserType> named(SqlSession session, List<String> names) throws SQLException {
        return read(
                session,
                "SELECT oid FROM pg_type, unnest(?::text[]) n, parse_ident(n) p WHERE typname = p[2]::name AND format_type(oid, NULL) = n",
                List.of((Object) names.toArray(String[]::new)));
    }

    private static List<UserType> read(SqlSession session, String given, List<?> parameters) throws SQLException {
        return session.query(
                "WITH RECURSIVE given (type) AS (" + given + "), " + USED + DESCRIBE,
                parameters,
                row -> new UserType(
                        row.getString(1),
                        Map.of("e", Kind.ENUM, "c", Kind.COMPOSITE).getOrDefault(row.getString(2), Kind.DOMAIN),
                        SqlSession.texts(row, 3),
                        SqlSession.texts(row, 4),
                        row.getBoolean(5)));
    }

    enum Kind {
        ENUM,
        COMPOSITE,
        DOMAIN
    }
}
