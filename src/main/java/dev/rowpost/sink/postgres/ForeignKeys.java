package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The target's foreign keys that involve a queue's copies. A table is known by its root's OID. */
record ForeignKeys(List<Key> keys, Set<Long> copies) {
    static final ForeignKeys NONE = new ForeignKeys(List.of(), Set.of());

    /** One side of a key, with the table's name as SQL. */
    record Side(long root, String table, List<String> columns) {}

    /**
     * One key.
     *
     * @param operators for each column, the equality as SQL
     * @param onDelete {@code pg_constraint.confdeltype}
     */
    record Key(String name, Side child, Side parent, List<String> operators, char onDelete) {
        boolean cascades() {
            return onDelete == 'c';
        }

        boolean changesChild() {
            return cascades() || onDelete == 'n' || onDelete == 'd';
        }
    }

    private static final String SIDE = """
            coalesce(pg_partition_root(%1$s)::oid, %1$s) AS %3$s, %1$s::regclass::text,
            ARRAY(SELECT a.attname::text FROM unnest(%2$s) WITH ORDINALITY u(number, place)
                  JOIN pg_attribute a ON a.attrelid = %1$s AND a.attnum = u.number ORDER BY u.place)""";
    private static final String KEYS = """
            SELECT * FROM (
                SELECT conname, %s, %s,
                       ARRAY(SELECT 'OPERATOR(' || o.oprnamespace::regnamespace || '.' || o.oprname || ')'
                             FROM unnest(conpfeqop) WITH ORDINALITY u(oid, place)
                             JOIN pg_operator o ON o.oid = u.oid ORDER BY u.place),
                       confdeltype
                FROM pg_constraint WHERE contype = 'f' AND conparentid = 0) k
            WHERE confdeltype = 'c' OR ARRAY[child, parent] && ?::int8[]::oid[]
            ORDER BY conname""".formatted(
                    SIDE.formatted("conrelid", "conkey", "child"), SIDE.formatted("confrelid", "confkey", "parent"));

    static ForeignKeys read(SqlSession session, Set<Long> copies) throws SQLException {
        List<Key> keys = session.query(
                KEYS,
                List.of((Object) copies.stream().mapToLong(root -> root).toArray()),
                row -> new Key(
                        row.getString(1),
                        new Side(row.getLong(2), row.getString(3), SqlSession.texts(row, 4)),
                        new Side(row.getLong(5), row.getString(6), SqlSession.texts(row, 7)),
                        SqlSession.texts(row, 8),
                        row.getString(9).charAt(0)));
        return new ForeignKeys(keys, Set.copyOf(copies));
    }

    List<Key> from(long child) {
        return keys.stream().filter(key -> key.child().root() == child).toList();
    }

    List<Key> to(long parent) {
        return keys.stream().filter(key -> key.parent().root() == parent).toList();
    }

    /** Tables that refer to each other come in any order. */
    List<Long> parentsFirst(Collection<Long> tables) {
        List<Long> order = new ArrayList<>();
        Set<Long> seen = new HashSet<>();
        tables.forEach(table -> visit(table, seen, order));
        order.retainAll(tables);
        return order;
    }

    private void visit(long table, Set<Long> seen, List<Long> order) {
        if (seen.add(table)) {
            from(table).forEach(key -> visit(key.parent().root(), seen, order));
            order.add(table);
        }
    }

    /** The chains of keys along which a delete from this table would delete or change a row of a copy. */
    List<List<Key>> cascades(long table) {
        List<List<Key>> chains = new ArrayList<>();
        follow(table, List.of(), chains);
        return chains;
    }

    private void follow(long table, List<Key> chain, List<List<Key>> chains) {
        for (Key key : to(table)) {
            if (key.changesChild() && !chain.contains(key)) {
                List<Key> longer = new ArrayList<>(chain);
                longer.add(key);
                if (copies.contains(key.child().root())) {
                    chains.add(longer);
                } else if (key.cascades()) {
                    follow(key.child().root(), longer, chains);
                }
            }
        }
    }
}
