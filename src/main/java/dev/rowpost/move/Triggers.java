package dev.rowpost.move;

import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Switches the triggers and rules of the target's tables. They have fired in the source already, so they are disabled
 * until the cut-over. Both sessions are in a transaction.
 */
record Triggers(SqlSession source, SqlSession target, Scope scope) {
    private static final String DISABLE = "DISABLE";

    // PostgreSQL 14 marks a partition's copy of a trigger as internal, so its first ancestor tells whether a user made
    // it.
    private static final String ALL = """
            WITH RECURSIVE triggers AS (
                SELECT oid, tgrelid, tgname, tgenabled, 0 AS depth FROM pg_trigger WHERE NOT tgisinternal AND tgparentid = 0
                UNION ALL
                SELECT t.oid, t.tgrelid, t.tgname, t.tgenabled, depth + 1 FROM pg_trigger t JOIN triggers p ON p.oid = t.tgparentid
            )
            SELECT c.oid::regclass, format('%%s %%I', kind, name), depth,
                CASE enabled WHEN 'D' THEN 'DISABLE' WHEN 'A' THEN 'ENABLE ALWAYS' WHEN 'R' THEN 'ENABLE REPLICA' ELSE 'ENABLE' END
            FROM (SELECT tgrelid, 'TRIGGER', tgname, tgenabled, depth FROM triggers
                UNION ALL SELECT ev_class, 'RULE', rulename, ev_enabled, 0 FROM pg_rewrite) o (relation, kind, name, enabled, depth)
            JOIN %s c ON c.oid = relation WHERE relkind IN ('r', 'p') AND NOT starts_with(name, '!rowpost_')""";

    /** @param depth how many partitioned tables it is inherited through */
    private record Trigger(String table, String name, int depth, String mode) {
        List<String> key() {
            return List.of(table, name);
        }
    }

    /** For a target whose schema has just been copied. */
    void disableAll() throws SQLException {
        set(modes(target), mode -> DISABLE);
    }

    /** Leaves those that only the target has as they are. */
    void disable() throws SQLException {
        set(modes(source), mode -> DISABLE);
    }

    void setAsInSource() throws SQLException {
        set(modes(source), mode -> mode);
    }

    /** A statement for a partitioned table also changes its partitions, so each level is read after the one above is set. */
    private void set(Map<List<String>, String> modes, UnaryOperator<String> wanted) throws SQLException {
        for (int depth = 0; ; depth++) {
            boolean goesDeeper = false;
            StringBuilder sql = new StringBuilder();
            for (Trigger trigger : read(target)) {
                goesDeeper |= trigger.depth() > depth;
                String mode = modes.get(trigger.key());
                if (trigger.depth() == depth
                        && mode != null
                        && !wanted.apply(mode).equals(trigger.mode())) {
                    sql.append("ALTER TABLE %s %s %s;".formatted(trigger.table(), wanted.apply(mode), trigger.name()));
                }
            }
            target.run(sql.toString());
            if (!goesDeeper) {
                return;
            }
        }
    }

    private Map<List<String>, String> modes(SqlSession session) throws SQLException {
        Map<List<String>, String> modes = new HashMap<>();
        read(session).forEach(trigger -> modes.put(trigger.key(), trigger.mode()));
        return modes;
    }

    private List<Trigger> read(SqlSession session) throws SQLException {
        return session.query(
                ALL.formatted(scope.relations()),
                List.of(),
                row -> new Trigger(row.getString(1), row.getString(2), row.getInt(3), row.getString(4)));
    }
}
