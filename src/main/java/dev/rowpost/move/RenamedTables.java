package dev.rowpost.move;

import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Finds the tables that were renamed during a move. The sink keeps a copy's first name, and the application needs the new one. */
record RenamedTables(SqlSession source, SqlSession target) {
    private static final String RENAMED = """
            SELECT format('%I.%I', schema_name, table_name), r.oid::regclass, concat(
                CASE WHEN relname <> table_name THEN format('ALTER TABLE %I.%I RENAME TO %I;', schema_name, table_name, relname) END,
                CASE WHEN nspname <> schema_name THEN format(' CREATE SCHEMA IF NOT EXISTS %1$I; ALTER TABLE %2$I.%3$I SET SCHEMA %1$I;',
                    nspname, schema_name, relname) END)
            FROM rowpost._capture c JOIN pg_class r ON r.oid = source JOIN pg_namespace n ON n.oid = relnamespace
            WHERE active AND queue_id = (SELECT id FROM rowpost._queue WHERE name = ?) AND (nspname <> schema_name OR relname <> table_name)
            ORDER BY c.id""";

    /** Those whose copy still has the old name. */
    List<Findings.Obstacle> find() throws SQLException {
        List<Findings.Obstacle> found = new ArrayList<>();
        for (List<String> table : source.read(() -> source.rows(RENAMED, MoveRecord.QUEUE))) {
            if (!target.read(() -> target.rows(
                            "SELECT WHERE to_regclass(?) IS NOT NULL AND to_regclass(?) IS NULL",
                            table.get(0),
                            table.get(1)))
                    .isEmpty()) {
                found.add(new Findings.Obstacle(
                        "the source's %s is now %s, and its copy has the old name"
                                .formatted(table.get(0), table.get(1)),
                        "In the target: " + table.get(2).strip()));
            }
        }
        return found;
    }

    void requireNone() throws SQLException {
        List<String> problems =
                find().stream().map(one -> one.problem() + ". " + one.fix()).toList();
        if (!problems.isEmpty()) {
            throw new IllegalStateException(String.join(" Also, ", problems));
        }
    }
}
