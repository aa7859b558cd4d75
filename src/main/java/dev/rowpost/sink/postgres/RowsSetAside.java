package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.postgres.TextRows;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The last resort for rows that are in each other's way. One statement deletes them, with every row that refers to them
 * at any depth, so that no foreign key has anything to cascade to. The next puts them all back, changed. Meanwhile they
 * are in temporary tables, with the target's own columns.
 */
final class RowsSetAside {
    /** The rows can't be taken out safely. */
    static final class Refusal extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Refusal(String reason) {
            super(reason, null, false, false);
        }

        String reason() {
            return String.valueOf(getMessage());
        }
    }

    /** A table, as SQL, with its temporary table and the keys that refer to it. */
    private record Aside(String table, String temporary, String columns, List<ForeignKeys.Key> keys) {}

    private static final int MAX_ROWS = 200_000;
    private static final String TABLE = """
            SELECT root::regclass::text,
                (SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum) FROM pg_attribute
                    WHERE attrelid = root AND attnum > 0 AND NOT attisdropped AND attgenerated = ''),
                (SELECT min(tgname::text) FROM pg_trigger
                    WHERE (tgrelid = root OR pg_partition_root(tgrelid) = root) AND NOT tgisinternal AND tgtype & 12 <> 0
                        AND NOT starts_with(tgname, '!rowpost_')
                        AND tgenabled IN ('A', CASE current_setting('session_replication_role') WHEN 'replica' THEN 'R' ELSE 'O' END::"char"))
            FROM (SELECT ?::int8::oid) given (root)""";

    private final SqlSession session;
    private final Map<Long, Aside> tables = new LinkedHashMap<>();
    private long rows;

    RowsSetAside(SqlSession session) {
        this.session = session;
    }

    /** Writes all the changes, of which some are of rows that are in the way. */
    void write(Set<Change> inTheWay, List<Change> changes) throws SQLException {
        try {
            collect(inTheWay);
            JointStatement delete = new JointStatement(session);
            for (Aside aside : tables.values()) {
                delete.add(
                        "DELETE FROM %s t USING %s a WHERE %s RETURNING 0"
                                .formatted(aside.table(), aside.temporary(), ChangeQuery.isRow("a", "t")),
                        List.of());
            }
            delete.run();
        } catch (SQLException e) {
            if (PostgresErrors.state(e).equals("42501")) {
                throw new Refusal(PostgresErrors.message(e));
            }
            throw e;
        }
        Set<Change> applied = apply(changes);
        JointStatement write = new JointStatement(session)
                .add(changes.stream()
                        .filter(change -> !applied.contains(change))
                        .toList());
        for (Aside aside : tables.values()) {
            write.add(
                    "INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %2$s FROM %s RETURNING 0"
                            .formatted(aside.table(), aside.columns(), aside.temporary()),
                    List.of());
        }
        write.run();
        session.run(
                "DROP TABLE " + tables.values().stream().map(Aside::temporary).collect(Collectors.joining(", ")));
    }

    private void collect(Set<Change> first) throws SQLException {
        Set<Long> grown = new LinkedHashSet<>();
        for (List<Change> group : Change.byMapping(first)) {
            ColumnMapping mapping = group.get(0).mapping();
            TextRows keys = Change.keys(group);
            copy(
                    mapping.root(),
                    0,
                    "SELECT t.tableoid, t.ctid FROM %s JOIN %s ON %s"
                            .formatted(keys.sql(), mapping.tableSql(), mapping.hasKeySql()),
                    keys.parameters());
            grown.add(mapping.root());
        }
        for (int depth = 1; !grown.isEmpty(); depth++) {
            List<Long> parents = List.copyOf(grown);
            grown.clear();
            for (long root : parents) {
                Aside parent = open(root);
                for (ForeignKeys.Key key : parent.keys()) {
                    String children = "SELECT c.tableoid, c.ctid FROM %s p JOIN %s c ON %s WHERE p._rowpost_depth = %s"
                            .formatted(parent.temporary(), key.child().table(), key.joins("p", "c"), depth - 1);
                    if (!session.query(children + " LIMIT 1", List.of(), row -> true)
                                    .isEmpty()
                            && copy(key.child().root(), depth, children, List.of())) {
                        grown.add(key.child().root());
                    }
                }
            }
        }
    }

    /** Copies the rows that a query finds. Returns whether any was new. */
    private boolean copy(long root, int depth, String places, List<@Nullable Object> parameters) throws SQLException {
        Aside aside = open(root);
        String sql = """
                WITH copied AS (
                    INSERT INTO %1$s SELECT t.tableoid, t.ctid, %2$s, t.* FROM %3$s t
                    WHERE (t.tableoid, t.ctid) IN (%4$s) AND NOT EXISTS (SELECT FROM %1$s a WHERE %5$s) LIMIT %6$s RETURNING 0)
                SELECT count(*) FROM copied""".formatted(
                        aside.temporary(), depth, aside.table(), places, ChangeQuery.isRow("a", "t"), MAX_ROWS + 1);
        long copied = session.query(sql, parameters, row -> row.getLong(1)).get(0);
        rows += copied;
        if (rows > MAX_ROWS) {
            throw new Refusal("more than " + MAX_ROWS + " rows refer to them");
        }
        return copied > 0;
    }

    /** Locks the table against writers: an update or a delete that waited for one of these rows would find it gone. */
    private Aside open(long root) throws SQLException {
        Aside aside = tables.get(root);
        if (aside == null) {
            List<ForeignKeys.Key> keys =
                    ForeignKeys.read(session, List.of(root), Set.of()).to(root);
            aside = session.query(TABLE, List.of(root), row -> {
                        if (row.getString(3) != null) {
                            throw new Refusal("the trigger \"%s\" of %s would see rows deleted and inserted"
                                    .formatted(row.getString(3), row.getString(1)));
                        }
                        return new Aside(row.getString(1), "pg_temp.rowpost_aside_" + root, row.getString(2), keys);
                    })
                    .get(0);
            session.run("""
                    LOCK TABLE %1$s IN EXCLUSIVE MODE;
                    CREATE TABLE %2$s AS SELECT tableoid AS _rowpost_table, ctid AS _rowpost_place, 0 AS _rowpost_depth, *
                    FROM %1$s WITH NO DATA""".formatted(aside.table(), aside.temporary()));
            tables.put(root, aside);
        }
        return aside;
    }

    /** Makes those changes whose rows are set aside, in the temporary tables. Returns them. */
    private Set<Change> apply(List<Change> changes) throws SQLException {
        Set<Change> applied = new HashSet<>();
        for (List<Change> group : Change.byMapping(changes)) {
            ColumnMapping mapping = group.get(0).mapping();
            Aside aside = tables.get(mapping.root());
            if (aside != null && !mapping.hasKey()) {
                TextRows places = Change.keys(group);
                String sql =
                        "DELETE FROM %s USING %s WHERE _rowpost_table = s.c0::oid AND _rowpost_place = s.c1::tid RETURNING s.n";
                applied.addAll(
                        Change.at(group, places.positions(session, sql.formatted(aside.temporary(), places.sql()))));
            } else if (aside != null) {
                WriteStatements statements = new WriteStatements(session, mapping);
                String table = aside.temporary() + " " + TextRows.TABLE;
                TextRows keys = Change.keys(group);
                List<Change> found = Change.at(
                        group,
                        keys.positions(
                                session,
                                "SELECT s.n FROM %s JOIN %s ON %s".formatted(keys.sql(), table, mapping.hasKeySql())));
                TextRows values = statements.rows(group);
                Optional<String> sql = mapping.isDelete()
                        ? Optional.of(statements.deleteSql(table, values))
                        : statements.updateSql(table, values);
                if (sql.isPresent()) {
                    values.positions(session, sql.get());
                }
                applied.addAll(found);
            }
        }
        return applied;
    }
}
