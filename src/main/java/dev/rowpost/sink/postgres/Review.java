package dev.rowpost.sink.postgres;

import dev.rowpost.api.Column;
import dev.rowpost.api.TableName;
import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.sink.DatabaseCopy;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Compares one copy's definition with its source's, for what would make their values differ with no error. */
final class Review {
    private static final String TRIGGERS = """
            SELECT tgname, tgrelid::regclass, tgenabled FROM pg_trigger
            WHERE tgrelid = ANY (?::int8::oid || ARRAY(SELECT relid::oid FROM pg_partition_tree(?::int8::oid)))
                AND NOT tgisinternal AND tgparentid = 0 AND tgtype & 28 <> 0 ORDER BY 1, 2""";
    // Columns that an earlier version of the capture sent, and the newest leaves out.
    private static final String LEFT_OUT = """
            WITH shapes AS (
                SELECT capture_id, shape, place = max(place) OVER (PARTITION BY capture_id) AS newest
                FROM rowpost._tables(?) WITH ORDINALITY t (capture_id, s, t, active, k, f, shape, place) WHERE active
            ), columns AS (
                SELECT capture_id, newest, shape ->> 'schema' AS home, shape ->> 'table' AS name, c
                FROM shapes, jsonb_array_elements(shape -> 'columns') c)
            SELECT home, name, c ->> 'name' FROM columns
            WHERE newest AND c -> 'captured' = 'false' AND (capture_id, c -> 'id') IN (
                SELECT capture_id, c -> 'id' FROM columns WHERE c -> 'captured' = 'true')""";
    private static final Pattern DIGITS = Pattern.compile("\\((?:\\d+,)?(-?\\d+)\\)");

    private final SqlSession source;
    private final SqlSession target;
    private final boolean replicaRole;
    private final List<List<String>> leftOut;
    private final List<DatabaseCopy.Flaw> flaws = new ArrayList<>();

    Review(SqlSession source, String queue, SqlSession target, boolean replicaRole) throws SQLException {
        this.source = source;
        this.target = target;
        this.replicaRole = replicaRole;
        leftOut = source.rows(LEFT_OUT, queue);
    }

    List<DatabaseCopy.Flaw> flaws() {
        return flaws;
    }

    void add(Binding binding) throws SQLException {
        Optional<CatalogTable> original =
                CatalogTable.find(source, binding.table().name());
        if (original.isPresent()) {
            TargetChecks.mergingCollation(original.get(), binding)
                    .ifPresent(change -> add(binding, true, change.problem(), change.sql()));
            checkEnums(original.get(), binding);
            checkTriggers(original.get(), binding);
            checkTypes(binding);
            checkLeftOut(binding);
        }
    }

    private void checkEnums(CatalogTable original, Binding binding) throws SQLException {
        List<String> columns = List.copyOf(binding.columns().keySet());
        List<UserType> present = UserType.in(target, binding.target(), columns);
        for (UserType type : present.isEmpty() ? present : UserType.in(source, original, columns)) {
            present.stream()
                    .filter(there -> type.kind() == UserType.Kind.ENUM
                            && there.kind() == type.kind()
                            && there.name().equals(type.name()))
                    .flatMap(there -> TypeChanges.missingLabels(type, there.members()).stream())
                    .forEach(change -> add(binding, false, change.problem(), change.sql()));
        }
    }

    /** A trigger that the source has too has done its work there. The target's own triggers are left to their owner. */
    private void checkTriggers(CatalogTable original, Binding binding) throws SQLException {
        List<String> ofSource = source.rows(TRIGGERS, original.oid(), original.oid()).stream()
                .map(row -> row.get(0))
                .toList();
        for (List<String> trigger :
                target.rows(TRIGGERS, binding.target().oid(), binding.target().oid())) {
            String name = trigger.get(0);
            String alter = "ALTER TABLE " + trigger.get(1);
            boolean fires = trigger.get(2).matches(replicaRole ? "[AR]" : "[AO]");
            if (name.startsWith("!rowpost_")) {
                if (!fires && replicaRole) {
                    add(
                            binding,
                            false,
                            "the target captures %s, and under replica_role its trigger %s doesn't fire"
                                    .formatted(trigger.get(1), name),
                            alter + " ENABLE ALWAYS TRIGGER " + Quote.name(name));
                }
            } else if (fires && ofSource.contains(name)) {
                add(
                        binding,
                        false,
                        "the trigger %s of the target's %s has fired in the source already, and fires again for the sink; set replica_role: true, or disable it"
                                .formatted(name, trigger.get(1)),
                        alter + " DISABLE TRIGGER " + Quote.name(name));
            }
        }
    }

    private void checkTypes(Binding binding) {
        for (Column column : binding.table().columns()) {
            CatalogColumn there = binding.columns().get(column.name());
            if (there != null
                    && !there.isGenerated()
                    && !there.type().equals(column.sqlType())
                    && rounds(column.baseSqlType(), there)) {
                add(
                        binding,
                        false,
                        "the target's %s has %s as %s, which rounds the source's %s"
                                .formatted(binding.target().name(), there.name(), there.type(), column.sqlType()),
                        "ALTER TABLE %s ALTER %s TYPE %s"
                                .formatted(binding.target().sql(), Quote.name(there.name()), column.baseSqlType()));
            }
        }
    }

    /** The usual types that drop part of a value with no error. Verify finds a loss by the values, for any two types. */
    private static boolean rounds(String from, CatalogColumn to) {
        if (to.base().matches("name|\"char\"")) {
            return !from.matches("\"char\"|boolean");
        }
        if (to.base().matches("time with(out)? time zone") && from.startsWith("timestamp")) {
            return true;
        }
        if (to.base().matches("real|double precision")) {
            return from.matches(
                    to.base().equals("real") ? "double precision|integer|bigint|numeric.*" : "bigint|numeric.*");
        }
        if (to.base().equals("numeric")) {
            return !from.matches(TargetChecks.INTEGER)
                    && digits(to.type(), Integer.MAX_VALUE) < digits(from, Integer.MAX_VALUE);
        }
        return from.matches("time.*|interval.*")
                && (to.base().equals("date")
                        || (to.base().matches("time.*|interval") && digits(to.type(), 6) < digits(from, 6)));
    }

    /** How many digits a type keeps after the point. */
    private static int digits(String type, int unlimited) {
        Matcher modifier = DIGITS.matcher(type);
        return modifier.find() ? Integer.parseInt(modifier.group(1)) : unlimited;
    }

    private void checkLeftOut(Binding binding) throws SQLException {
        TableName name = binding.table().name();
        for (List<String> row : leftOut) {
            Optional<CatalogColumn> there = binding.target()
                    .column(row.get(2))
                    .filter(column -> name.equals(new TableName(row.get(0), row.get(1))) && !column.isGenerated());
            String table = binding.target().sql();
            String column = Quote.name(row.get(2));
            if (there.isPresent()
                    && !target.rows("SELECT FROM %s WHERE num_nulls(%s) = 0 LIMIT 1".formatted(table, column))
                            .isEmpty()) {
                add(
                        binding,
                        true,
                        "the target's %s still has values in %s, which the capture now leaves out"
                                .formatted(binding.target().name(), row.get(2)),
                        "ALTER TABLE %1$s ALTER %2$s DROP DEFAULT, ALTER %2$s DROP NOT NULL; UPDATE %1$s SET %2$s = NULL"
                                .formatted(table, column));
            }
        }
    }

    private void add(Binding binding, boolean isDifference, String problem, String fix) {
        flaws.add(new DatabaseCopy.Flaw(binding.table().name(), isDifference, problem, fix + ";"));
    }
}
