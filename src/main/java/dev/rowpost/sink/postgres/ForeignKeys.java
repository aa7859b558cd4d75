package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The target's foreign keys that involve a queue's copies. A table is known by its root's OID. */
record ForeignKeys(List<Key> keys, Set<Long> copies) {
    static final ForeignKeys NONE = new ForeignKeys(List.of(), Set.of());

    /**
     * One side of a key.
     *
     * @param table its name as SQL, after {@code ONLY} if it has inheritance children, to which a key doesn't apply
     * @param bound the condition that a row of the root belongs to this table, which may be a partition
     */
    record Side(long root, String table, List<String> columns, String bound) {}

    /** What happens to a child row when its parent's value goes away. */
    enum Action {
        /** The statement fails, unless another row has the value by its end. */
        CHECK,
        RESTRICT,
        CASCADE,
        /** The child's columns are set to NULL or to their defaults. */
        SET;

        static Action of(String code) {
            return switch (code) {
                case "a" -> CHECK;
                case "r" -> RESTRICT;
                case "c" -> CASCADE;
                default -> SET;
            };
        }

        boolean changesChild() {
            return this == CASCADE || this == SET;
        }
    }

    /** One key. It has each column's equality operator as SQL. */
    record Key(String name, Side child, Side parent, List<String> operators, Action onDelete, Action onUpdate) {
        /** SQL that is true if the row with the second alias refers to the row with the first. */
        String joins(String parentAlias, String childAlias) {
            return IntStream.range(0, operators.size())
                    .mapToObj(i -> "%s.%s %s %s.%s"
                            .formatted(
                                    parentAlias,
                                    Quote.name(parent.columns().get(i)),
                                    operators.get(i),
                                    childAlias,
                                    Quote.name(child.columns().get(i))))
                    .collect(Collectors.joining(" AND "));
        }

        String dropSql() {
            return "ALTER TABLE " + child.table() + " DROP CONSTRAINT " + Quote.name(name);
        }
    }

    private static final String SIDE = """
            coalesce(pg_partition_root(%1$s)::oid, %1$s) AS %3$s,
            (SELECT CASE WHEN relhassubclass AND relkind = 'r' THEN 'ONLY ' ELSE '' END FROM pg_class WHERE oid = %1$s) || %1$s::regclass::text,
            ARRAY(SELECT a.attname::text FROM unnest(%2$s) WITH ORDINALITY u(number, place)
                  JOIN pg_attribute a ON a.attrelid = %1$s AND a.attnum = u.number ORDER BY u.place),
            coalesce(pg_get_partition_constraintdef(%1$s), 'true')""";
    private static final String KEYS = """
            SELECT * FROM (
                SELECT conname, %s, %s,
                       ARRAY(SELECT 'OPERATOR(' || o.oprnamespace::regnamespace || '.' || o.oprname || ')'
                             FROM unnest(conpfeqop) WITH ORDINALITY u(oid, place)
                             JOIN pg_operator o ON o.oid = u.oid ORDER BY u.place),
                       confdeltype, confupdtype
                FROM pg_constraint WHERE contype = 'f' AND conparentid = 0) k
            WHERE (confdeltype = 'c' OR ARRAY[child, parent] && ?::int8[]::oid[])
                AND current_setting('session_replication_role') <> 'replica'
            ORDER BY conname""".formatted(
                    SIDE.formatted("conrelid", "conkey", "child"), SIDE.formatted("confrelid", "confkey", "parent"));

    /** Reads the keys that involve these tables, and all that cascade. Under {@code replica_role} none is in force. */
    static ForeignKeys read(SqlSession session, Collection<Long> tables, Set<Long> copies) throws SQLException {
        List<Key> keys = session.query(
                KEYS,
                List.of((Object) tables.stream().mapToLong(root -> root).toArray()),
                row -> new Key(
                        row.getString(1),
                        new Side(row.getLong(2), row.getString(3), SqlSession.texts(row, 4), row.getString(5)),
                        new Side(row.getLong(6), row.getString(7), SqlSession.texts(row, 8), row.getString(9)),
                        SqlSession.texts(row, 10),
                        Action.of(row.getString(11)),
                        Action.of(row.getString(12))));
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

    /** Whether these changes could, with no error, make a foreign key delete or change a row of a copy. With no key a delete
     * may be half of an update, so any table counts. */
    boolean mayCascade(ColumnMapping mapping) {
        return to(mapping.root()).stream()
                .anyMatch(key -> mapping.isDelete()
                        ? !cascades(key).isEmpty()
                                || (!mapping.hasKey() && key.onDelete().changesChild())
                        : key.onUpdate().changesChild()
                                && copies.contains(key.child().root())
                                && !mapping.binding()
                                        .keyNames()
                                        .containsAll(key.parent().columns()));
    }

    /** Whether these changes could make a foreign key delete or change a row of a table that is no copy. */
    boolean mayCascadeOutside(ColumnMapping mapping) {
        return to(mapping.root()).stream()
                .anyMatch(key -> !copies.contains(key.child().root())
                        && (mapping.isDelete()
                                ? key.onDelete().changesChild()
                                : key.onUpdate().changesChild()
                                        && !mapping.binding()
                                                .keyNames()
                                                .containsAll(key.parent().columns())));
    }

    /** The chains that start with this key, and along which a delete would delete or change a row of a copy. */
    List<List<Key>> cascades(Key first) {
        List<List<Key>> chains = new ArrayList<>();
        follow(first, List.of(), chains);
        return chains;
    }

    private void follow(Key key, List<Key> chain, List<List<Key>> chains) {
        if (key.onDelete().changesChild() && !chain.contains(key)) {
            List<Key> longer = new ArrayList<>(chain);
            longer.add(key);
            if (copies.contains(key.child().root())) {
                chains.add(longer);
            } else if (key.onDelete() == Action.CASCADE) {
                to(key.child().root()).forEach(next -> follow(next, longer, chains));
            }
        }
    }
}
