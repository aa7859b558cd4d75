package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.postgres.TextRows;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the changes that a foreign key or a unique index would refuse, with one query for many changes. */
record ConflictFinder(SqlSession session, ColumnMapping mapping) {

    /** Locks the rows, so that no one can add a reference to them before the commit. */
    void lock(List<Change> deletes) throws SQLException {
        TextRows keys = Change.keys(deletes);
        keys.positions(
                session,
                "SELECT s.n FROM %s JOIN %s ON %s FOR UPDATE OF t"
                        .formatted(keys.sql(), mapping.tableSql(), mapping.hasKeySql()));
    }

    /**
     * Deletes of a row to which a chain of foreign keys still leads.
     *
     * @param together whether all of these deletes will be made, so that a row among them blocks no other
     */
    BitSet referenced(List<Change> deletes, List<ForeignKeys.Key> chain, boolean together) throws SQLException {
        int last = chain.size();
        String spared = "true";
        if (chain.get(last - 1).child().root() == mapping.binding().target().root()) {
            spared = together
                    ? "NOT EXISTS (SELECT FROM deleting d WHERE d.rel = r%1$s.tableoid AND d.place = r%1$s.ctid)"
                            .formatted(last)
                    : "(r%1$s.tableoid, r%1$s.ctid) <> (r0.tableoid, r0.ctid)".formatted(last);
        }
        String condition = spared;
        for (int i = last; i > 0; i--) {
            ForeignKeys.Key key = chain.get(i - 1);
            String parent = "r" + (i - 1) + ".";
            String child = "r" + i + ".";
            String refers = refers(
                    key, parent, j -> child + Quote.name(key.child().columns().get(j)));
            condition = "EXISTS (SELECT FROM %s r%s WHERE %s AND %s)"
                    .formatted(key.child().table(), i, refers, condition);
        }
        TextRows keys = Change.keys(deletes);
        String sameRow = mapping.key().stream()
                .map(column -> column.matches("r0", "own.c" + mapping.key().indexOf(column)))
                .collect(Collectors.joining(" AND "));
        String sql = """
                WITH deleting AS MATERIALIZED (SELECT s.*, t.tableoid AS rel, t.ctid AS place FROM %s JOIN %s ON %s)
                SELECT own.n FROM deleting own JOIN %s r0 ON %s WHERE %s""";
        return keys.positions(
                session,
                sql.formatted(
                        keys.sql(),
                        mapping.tableSql(),
                        mapping.hasKeySql(),
                        mapping.binding().target().sql(),
                        sameRow,
                        condition));
    }

    /** Upserts whose parent is neither in the target, nor among those of these upserts that can be made. */
    BitSet orphans(List<Change> upserts, ForeignKeys.Key key) throws SQLException {
        List<Integer> positions = mapping.positionsOf(key.child().columns());
        if (positions.isEmpty()) {
            return new BitSet();
        }
        TextRows rows = new TextRows(upserts, positions.stream().mapToInt(place -> place));
        String texts = positions.stream().map(TextRows::text).collect(Collectors.joining(", "));
        String refers = refers(key, "p.", j -> column(positions.get(j)).parse(TextRows.text(positions.get(j))));
        BitSet missing = rows.positions(
                session,
                "SELECT s.n FROM %s WHERE pg_catalog.num_nulls(%s) = 0 AND NOT EXISTS (SELECT FROM %s p WHERE %s)"
                        .formatted(rows.sql(), texts, key.parent().table(), refers));
        List<Integer> parentPositions = mapping.positionsOf(key.parent().columns());
        if (key.parent().root() != key.child().root() || parentPositions.isEmpty()) {
            return missing;
        }
        Map<List<@Nullable ByteBuffer>, Integer> parents = new HashMap<>();
        for (int i = 0; i < upserts.size(); i++) {
            parents.put(values(upserts.get(i), parentPositions), i);
        }
        BitSet orphans = new BitSet();
        for (int before = -1; before < orphans.cardinality(); ) {
            before = orphans.cardinality();
            missing.stream().forEach(i -> {
                Integer parent = parents.get(values(upserts.get(i), positions));
                orphans.set(i, parent == null || orphans.get(parent));
            });
        }
        return orphans;
    }

    /** Upserts that bring a unique value which a row with another key still has. */
    BitSet duplicates(List<Change> upserts, CatalogTable.Unique unique) throws SQLException {
        List<Integer> positions = mapping.positionsOf(unique.columns());
        if (positions.isEmpty()) {
            return new BitSet();
        }
        TextRows rows = new TextRows(
                upserts,
                IntStream.concat(
                        IntStream.range(0, mapping.key().size()),
                        positions.stream().mapToInt(place -> place)));
        String same = positions.stream()
                .map(place -> column(place).matches(TextRows.TABLE, TextRows.text(place)))
                .collect(Collectors.joining(" AND "));
        return rows.positions(
                session,
                "SELECT s.n FROM %s JOIN %s ON %s WHERE NOT (%s)"
                        .formatted(rows.sql(), mapping.tableSql(), same, mapping.hasKeySql()));
    }

    private CatalogColumn column(int place) {
        return mapping.columns().get(place);
    }

    private static String refers(ForeignKeys.Key key, String parent, IntFunction<String> childValue) {
        return IntStream.range(0, key.operators().size())
                .mapToObj(j -> parent + Quote.name(key.parent().columns().get(j)) + " "
                        + key.operators().get(j) + " " + childValue.apply(j))
                .collect(Collectors.joining(" AND "));
    }

    private static List<@Nullable ByteBuffer> values(Change change, List<Integer> positions) {
        List<@Nullable ByteBuffer> values = new ArrayList<>();
        positions.forEach(place -> values.add(change.utf8(place)));
        return values;
    }
}
