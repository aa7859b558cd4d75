package dev.rowpost.sink.postgres;

import dev.rowpost.api.Column;
import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.sink.Failures;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Checks a copy for faults that would fail every event and that a person must fix. Each is an outage that names the
 * fix.
 */
final class TargetChecks {
    static final String INTEGER = "smallint|integer|bigint";
    static final String TEXT = "text|character varying";

    private TargetChecks() {}

    static void requireWritableDatabase(SqlSession session) throws SQLException {
        String sql = "SELECT pg_is_in_recovery() OR current_setting('default_transaction_read_only')::boolean";
        if (session.query(sql, List.of(), row -> row.getBoolean(1)).get(0)) {
            throw Failures.outage(
                    "the target is read-only",
                    "Point url at the primary," + " or turn default_transaction_read_only off for its user");
        }
    }

    static void require(SqlSession session, Binding binding) throws SQLException {
        if (binding.table().hasKey() && binding.target().partitionKey().isEmpty()) {
            requireKey(binding);
        } else if (binding.table().hasKey()) {
            requireKeyIndex(session, binding);
        }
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
    }

    /**
     * A partitioned table's unique indexes must have its partition columns. The sink looks each key up before it inserts,
     * so any index that finds the key will do.
     */
    private static void requireKeyIndex(SqlSession session, Binding binding) throws SQLException {
        List<String> key = binding.keyNames();
        if (!hasKeyIndex(session, binding)) {
            throw Failures.outage(
                    "the target's %s has no index on the source's key (%s)"
                            .formatted(binding.target().name(), String.join(", ", key)),
                    "",
                    "CREATE INDEX ON %s (%s)".formatted(binding.target().sql(), Quote.names("", key)));
        }
    }

    static boolean hasKeyIndex(SqlSession session, Binding binding) throws SQLException {
        String sql =
                "SELECT FROM pg_index WHERE indrelid = ?::int8::oid AND indisvalid AND indpred IS NULL AND indkey::int2[] @> ?::int4[]::int2[]";
        return !session.rows(
                        sql,
                        binding.target().oid(),
                        binding.key().stream().mapToInt(CatalogColumn::number).toArray())
                .isEmpty();
    }

    /** A key column whose collation takes different texts for equal, where the source's keeps them apart. */
    static Optional<SchemaChange> mergingCollation(CatalogTable source, Binding binding) {
        return binding.table().key().stream()
                .filter(name -> source.column(name)
                        .filter(column -> column.collation().isEmpty())
                        .isPresent())
                .flatMap(name -> Stream.ofNullable(binding.columns().get(name)))
                .filter(column -> !column.collation().isEmpty())
                .findFirst()
                .map(column -> new SchemaChange(
                        "the target's %s has the key column %s with%s, under which two of the source's keys could become one"
                                .formatted(
                                        binding.target().name(),
                                        column.name(),
                                        column.collation().replace("COLLATE", "the collation")),
                        "ALTER TABLE %s ALTER %s TYPE %s COLLATE \"default\""
                                .formatted(binding.target().sql(), Quote.name(column.name()), column.type())));
    }

    /** Tries the setting, because the rule for who may use it differs between versions and hosts. */
    static void requireReplicaRole(SqlSession session) throws SQLException {
        List<String> role = session.rows(
                        "SELECT quote_ident(current_user), current_setting('server_version_num')::integer >= 150000")
                .get(0);
        try {
            session.run(Fence.REPLICA_ROLE);
        } catch (SQLException e) {
            if (!PostgresErrors.state(e).equals("42501")) {
                throw e;
            }
            throw new ConfigurationException(
                    "replica_role needs a right that the target's role %s lacks; %s"
                            .formatted(
                                    role.get(0),
                                    role.get(1).equals("t")
                                            ? "ask a superuser to run there: GRANT SET ON PARAMETER session_replication_role TO "
                                                    + role.get(0)
                                            : "before PostgreSQL 15 only a superuser has it, so connect as one, or remove replica_role"));
        }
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
            throw Failures.outage(
                    "the target's %s has no unique index on the source's key (%s)"
                            .formatted(
                                    target.name(),
                                    String.join(", ", binding.table().key())),
                    "",
                    "ALTER TABLE %s%s ADD PRIMARY KEY (%s)"
                            .formatted(target.sql(), drop, Quote.names("", binding.keyNames())));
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
        return Failures.outage(
                "the target's %s needs a value for %s, which the source doesn't send".formatted(target.name(), column),
                "Give it a default",
                "ALTER TABLE %s ALTER %s DROP NOT NULL".formatted(target.sql(), Quote.name(column)));
    }

    private static void requireKeyType(CatalogTable target, Column source, CatalogColumn copy) {
        if (!keepsKeysApart(source, copy)) {
            throw Failures.outage(
                    ("the target's %s has the key column %s as %s, and the source as %s,"
                                    + " so that two keys could become one")
                            .formatted(target.name(), copy.name(), copy.type(), source.sqlType()),
                    "Give it the source's type, or text");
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
}
