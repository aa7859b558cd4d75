package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.Partitions;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Creates partitions of one parent. The parent's rows stay in it, even where their old partition has to make room.
 *
 * @param own the parent's partitions that the source lacks
 */
record NewPartitions(
        CatalogTable copy, Partitions.Node parent, List<Partitions.Node> missing, List<Partitions.Node> own) {
    private static final String DEFAULT = "DEFAULT";

    private static final String REFERENCES = """
            SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
                format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid))
            FROM pg_constraint WHERE conparentid = 0 AND confrelid IN (SELECT pg_partition_ancestors(?::regclass))""";

    static boolean mayGetDefault(Partitions.Node table) {
        return !table.key().startsWith("HASH") && table.child(DEFAULT).isEmpty();
    }

    String sql() {
        return statements(parent, missing).collect(Collectors.joining("; "));
    }

    void create(SqlSession target) throws SQLException {
        if (SchemaChange.attempt(target, sql())) {
            return;
        }
        List<Partitions.Node> inTheWay =
                new ArrayList<>(parent.child(DEFAULT).stream().toList());
        inTheWay.addAll(overlapping(target));
        // A partition can't be detached while a foreign key refers to its rows.
        List<List<String>> references = target.rows(REFERENCES, parent.sql());
        for (List<String> key : references) {
            target.run(key.get(0));
        }
        for (Partitions.Node old : inTheWay) {
            target.run("ALTER TABLE %s DETACH PARTITION %s".formatted(parent.sql(), old.sql()));
        }
        target.run(sql());
        List<String> bounds = new ArrayList<>();
        for (Partitions.Node partition : missing) {
            bounds.add(
                    target.rows("SELECT coalesce(pg_get_partition_constraintdef(?::regclass), 'true')", partition.sql())
                            .get(0)
                            .get(0));
        }
        boolean hasDefault =
                missing.stream().anyMatch(partition -> partition.bound().equals(DEFAULT));
        for (Partitions.Node old : inTheWay) {
            move(target, old, hasDefault ? "true" : String.join(" OR ", bounds));
            boolean hasRows =
                    !target.firstText("SELECT 1 FROM " + old.sql() + " LIMIT 1").isEmpty();
            if ((hasRows || old.bound().equals(DEFAULT)) && !parent.key().startsWith("HASH")) {
                target.run("ALTER TABLE %s ATTACH PARTITION %s DEFAULT".formatted(parent.sql(), old.sql()));
                hasDefault = true;
            }
        }
        for (List<String> key : references) {
            // Under replica_role a row may have come before its parent.
            if (!SchemaChange.attempt(target, key.get(1))) {
                target.run(key.get(1) + " NOT VALID");
            }
        }
    }

    /** Only the server can compare bounds, so each is tried beside the new ones in an empty table, which is rolled back. */
    private List<Partitions.Node> overlapping(SqlSession target) throws SQLException {
        List<Partitions.Node> overlapping = new ArrayList<>();
        String prefix = Quote.name(parent.name().schema()) + ".rowpost_trial_" + copy.oid();
        target.run("SAVEPOINT trial; CREATE TABLE %s (LIKE %s) PARTITION BY %s"
                .formatted(prefix, parent.sql(), parent.key()));
        int number = 0;
        for (Partitions.Node partition : missing) {
            target.run(trial(prefix, number++, partition));
        }
        for (Partitions.Node old : own) {
            if (!old.bound().equals(DEFAULT) && !SchemaChange.attempt(target, trial(prefix, number++, old))) {
                overlapping.add(old);
            }
        }
        target.run("ROLLBACK TO trial; RELEASE trial");
        return overlapping;
    }

    private static String trial(String table, int number, Partitions.Node partition) {
        return "CREATE TABLE %1$s_%2$s PARTITION OF %1$s %3$s".formatted(table, number, partition.bound());
    }

    private void move(SqlSession target, Partitions.Node old, String condition) throws SQLException {
        String columns = Quote.names(
                "",
                copy.columns().stream()
                        .filter(column -> !column.isGenerated())
                        .map(CatalogColumn::name)
                        .toList());
        target.run(
                "WITH moved AS (DELETE FROM %1$s WHERE %2$s RETURNING %3$s) INSERT INTO %4$s (%3$s) OVERRIDING SYSTEM VALUE TABLE moved; SET CONSTRAINTS ALL IMMEDIATE"
                        .formatted(old.sql(), condition, columns, parent.sql()));
    }

    private static Stream<String> statements(Partitions.Node parent, List<Partitions.Node> partitions) {
        return partitions.stream()
                .flatMap(one -> Stream.concat(
                        Stream.of("CREATE TABLE %s PARTITION OF %s %s%s"
                                .formatted(
                                        one.sql(),
                                        parent.sql(),
                                        one.bound(),
                                        one.key().isEmpty() ? "" : " PARTITION BY " + one.key())),
                        statements(one, one.children())));
    }
}
