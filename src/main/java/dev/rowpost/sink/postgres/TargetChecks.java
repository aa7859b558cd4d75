package dev.rowpost.sink.postgres;

import dev.rowpost.api.Column;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Checks a copy for faults that would fail every event and that a person must fix. Each is an outage that names the
 * fix.
 */
final class TargetChecks {
    static final String INTEGER = "smallint|integer|bigint";
    static final String TEXT = "text|character varying";
    private static final String RIGHTS = """
            SELECT quote_ident(current_user), row_security_active(c.oid),
                   has_schema_privilege(c.relnamespace, 'USAGE'),
                   has_any_column_privilege(c.oid, 'SELECT') AND has_any_column_privilege(c.oid, 'INSERT')
                   AND has_any_column_privilege(c.oid, 'UPDATE') AND has_table_privilege(c.oid, 'DELETE')
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE n.nspname = ?::name AND c.relname = ?::name""";

    private record Rights(String role, boolean rowSecurity, boolean schema, boolean table) {}

    private TargetChecks() {}

    static void requireWritableDatabase(SqlSession session) throws SQLException {
        String sql = "SELECT pg_is_in_recovery() OR current_setting('default_transaction_read_only')::boolean";
        if (session.query(sql, List.of(), row -> row.getBoolean(1)).get(0)) {
            throw new SinkUnavailableException("the target is read-only; point url at the primary,"
                    + " or turn default_transaction_read_only off for its user");
        }
    }

    static void require(SqlSession session, Binding binding) throws SQLException {
        requireKey(binding);
        for (Column column : binding.table().columns()) {
            if (binding.table().key().contains(column.name())) {
                requireKeyType(binding.target(), column, binding.column(column.name()));
            }
        }
        Set<CatalogColumn> written = Set.copyOf(binding.columns().values());
        for (CatalogColumn column : binding.target().columns()) {
            if (column.fill() == CatalogColumn.Fill.REQUIRED
                    && !written.contains(column)
                    && !binding.target().hasInsertTrigger()) {
                throw needsDefault(binding.target(), column.name());
            }
        }
        requireRights(session, binding.target());
    }

    /** With any other key than the source's, two rows could be merged, or one row duplicated. */
    static void requireKey(Binding binding) {
        CatalogTable target = binding.target();
        if (target.uniqueOver(binding.keyNames()).isEmpty()) {
            String drop = target.uniques().stream()
                    .filter(CatalogTable.Unique::primary)
                    .map(primary -> drop(binding, primary))
                    .findFirst()
                    .orElse("");
            throw new SinkUnavailableException(
                    "the target's %s has no unique index on the source's key (%s); run there: ALTER TABLE %s%s ADD PRIMARY KEY (%s)"
                            .formatted(
                                    target.name(),
                                    String.join(", ", binding.table().key()),
                                    target.sql(),
                                    drop,
                                    Quote.names("", binding.keyNames())));
        }
    }

    /** A primary key leaves its columns NOT NULL, which the source's may no longer be. */
    private static String drop(Binding binding, CatalogTable.Unique primary) {
        return binding.target().columns().stream()
                .filter(column -> column.fill() == CatalogColumn.Fill.REQUIRED
                        && primary.columns().contains(column.name())
                        && !binding.key().contains(column))
                .map(column -> " ALTER " + Quote.name(column.name()) + " DROP NOT NULL,")
                .collect(Collectors.joining("", " DROP CONSTRAINT " + Quote.name(primary.name()) + ",", ""));
    }

    static SinkUnavailableException needsDefault(CatalogTable target, String column) {
        return new SinkUnavailableException(("the target's %s needs a value for %s, which the source doesn't send;"
                        + " give it a default, or run there: ALTER TABLE %s ALTER %s DROP NOT NULL")
                .formatted(target.name(), column, target.sql(), Quote.name(column)));
    }

    private static void requireKeyType(CatalogTable target, Column source, CatalogColumn copy) {
        if (!keepsKeysApart(source, copy)) {
            throw new SinkUnavailableException(("the target's %s has the key column %s as %s, and the source as %s,"
                            + " so that two keys could become one; give it the source's type, or text")
                    .formatted(target.name(), copy.name(), copy.type(), source.sqlType()));
        }
    }

    /** A type that refuses a key is safe. One that rounds it, or ignores its case, is not. */
    private static boolean keepsKeysApart(Column source, CatalogColumn copy) {
        if (copy.type().equals(source.sqlType()) || copy.type().equals(source.baseSqlType())) {
            return true;
        }
        String from = source.baseSqlType().replaceFirst("\\([-\\d,]+\\)", "");
        String to = copy.base();
        boolean unrounded = !copy.type().contains("(") || copy.type().contains("(6) with");
        return to.matches(TEXT)
                || copy.isEnum()
                || (from.matches(INTEGER) && (to.matches(INTEGER) || to.equals("numeric")))
                || (from.equals("numeric") && to.matches(INTEGER))
                || (from.equals("character") && to.equals("bpchar"))
                || (from.startsWith("timestamp") && to.startsWith("timestamp") && unrounded)
                || (withoutSchema(from).equals(withoutSchema(to)) && unrounded);
    }

    private static String withoutSchema(String type) {
        return type.substring(type.lastIndexOf('.') + 1);
    }

    private static void requireRights(SqlSession session, CatalogTable target) throws SQLException {
        for (Rights rights : session.query(
                RIGHTS,
                List.of(target.name().schema(), target.name().table()),
                row -> new Rights(row.getString(1), row.getBoolean(2), row.getBoolean(3), row.getBoolean(4)))) {
            String lead = "the role " + rights.role() + " can't write every row of the target's " + target.name();
            if (!rights.schema()) {
                throw new SinkUnavailableException("%s; run there: GRANT USAGE ON SCHEMA %s TO %s"
                        .formatted(lead, Quote.name(target.name().schema()), rights.role()));
            }
            if (!rights.table()) {
                throw new SinkUnavailableException("%s; run there: GRANT SELECT, INSERT, UPDATE, DELETE ON %s TO %s"
                        .formatted(lead, target.sql(), rights.role()));
            }
            if (rights.rowSecurity()) {
                throw new SinkUnavailableException(
                        lead + ", which has row-level security; connect as its owner, or as a role with BYPASSRLS");
            }
        }
    }
}
