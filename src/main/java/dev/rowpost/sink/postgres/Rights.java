package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.sink.Failures;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the sink's role may do with a copy. */
record Rights(String role, boolean rowSecurity, boolean schema, boolean table) {
    private static final String RIGHTS = """
            SELECT c.oid, quote_ident(current_user), row_security_active(c.oid),
                   has_schema_privilege(c.relnamespace, 'USAGE'),
                   has_any_column_privilege(c.oid, 'SELECT') AND has_any_column_privilege(c.oid, 'INSERT')
                   AND has_any_column_privilege(c.oid, 'UPDATE') AND has_table_privilege(c.oid, 'DELETE')
            FROM pg_class c WHERE c.oid = ANY (?::int8[]::oid[])""";

    /** By each table's OID. One that has been dropped is left out. */
    static Map<Long, Rights> of(SqlSession session, Collection<CatalogTable> tables) throws SQLException {
        Map<Long, Rights> rights = new HashMap<>();
        session.query(
                        RIGHTS,
                        List.of(tables.stream().mapToLong(CatalogTable::oid).toArray()),
                        row -> Map.entry(
                                row.getLong(1),
                                new Rights(row.getString(2), row.getBoolean(3), row.getBoolean(4), row.getBoolean(5))))
                .forEach(entry -> rights.put(entry.getKey(), entry.getValue()));
        return rights;
    }

    /** Throws an outage that names the fix, unless the role can write every row. */
    void require(CatalogTable target) {
        String lead = "the role " + role + " can't write every row of the target's " + target.name();
        if (!schema) {
            throw Failures.outage(
                    lead,
                    "",
                    "GRANT USAGE ON SCHEMA %s TO %s"
                            .formatted(Quote.name(target.name().schema()), role));
        }
        if (!table) {
            throw Failures.outage(
                    lead, "", "GRANT SELECT, INSERT, UPDATE, DELETE ON %s TO %s".formatted(target.sql(), role));
        }
        if (rowSecurity) {
            throw Failures.outage(
                    lead + ", which has row-level security", "Connect as its owner, or as a role with BYPASSRLS");
        }
    }
}
