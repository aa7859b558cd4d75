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

/**
 * Finds, with one query for many changes of one mapping, the positions of those that another row stands in the way of.
 */
final class ConflictFinder {
    private final SqlSession session;
    private final ColumnMapping mapping;
    private final String table;
    private final String hasKey;

    ConflictFinder(SqlSession session, ColumnMapping mapping) {
        this.session = session;
        this.mapping = mapping;
        table = mapping.binding().target().sql() + " " + TextRows.TABLE;
        hasKey = TextRows.hasKey(mapping.key());
    }

    /** Until the commit, no one can make a row refer to these. */
    void lock(List<Change> deletes) throws SQLException {
        TextRows keys = Change.keys(deletes);
        keys.positions(
                session, "SELECT s.n FROM %s JOIN %s ON %s FOR UPDATE OF t".formatted(keys.sql(), table, hasKey));
    }

    /**
     * Deletes of a row to which a chain of foreign keys still leads.
     *
     * @param together whether all of these deletes will be made, so that a row among them is no obstacle
     */
    BitSet referenced(List<Change> deletes, List<ForeignKeys.Key> chain, boolean together) throws SQLException {
        int last = chain.size();
        String spared = "true";
        if (chain.get(last - 1).child().root() == mapping.binding().target().root()) {
            spared = together
                    ? "NOT EXISTS (SELECT FROM doomed d WHERE d.rel = r%1$s.tableoid AND d.place = r%1$s.ctid)"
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
                WITH doomed AS MATERIALIZED (SELECT s.*, t.tableoid AS rel, t.ctid AS place FROM %s JOIN %s ON %s)
                SELECT own.n FROM doomed own JOIN %s r0 ON %s WHERE %s""";
        return keys.positions(
                session,
                sql.formatted(
                        keys.sql(), table, hasKey, mapping.binding().target().sql(), sameRow, condition));
    }

    /** Upserts whose parent is neither in the target, nor among those of these upserts that can be made. */
    BitSet orphans(List<Change> upserts, ForeignKeys.Key key) throws SQLException {
        List<Integer> places = mapping.positionsOf(key.child().columns());
        if (places.isEmpty()) {
            return new BitSet();
        }
        TextRows rows = new TextRows(upserts, places.stream().mapToInt(place -> place));
        String texts = places.stream().map(TextRows::text).collect(Collectors.joining(", "));
        String refers = refers(key, "p.", j -> column(places.get(j)).parse(TextRows.text(places.get(j))));
        BitSet missing = rows.positions(
                session,
                "SELECT s.n FROM %s WHERE pg_catalog.num_nulls(%s) = 0 AND NOT EXISTS (SELECT FROM %s p WHERE %s)"
                        .formatted(rows.sql(), texts, key.parent().table(), refers));
        List<Integer> parentPlaces = mapping.positionsOf(key.parent().columns());
        if (key.parent().root() != key.child().root() || parentPlaces.isEmpty()) {
            return missing;
        }
        Map<List<@Nullable ByteBuffer>, Integer> parents = new HashMap<>();
        for (int i = 0; i < upserts.size(); i++) {
            parents.put(values(upserts.get(i), parentPlaces), i);
        }
        BitSet orphans = new BitSet();
        for (int before = -1; before < orphans.cardinality(); ) {
            before = orphans.cardinality();
            missing.stream().forEach(i -> {
                Integer parent = parents.get(values(upserts.get(i), places));
                orphans.set(i, parent == null || orphans.get(parent));
            });
        }
        return orphans;
    }

    /** Upserts that bring a unique value which a row with another key still has. */
    BitSet duplicates(List<Change> upserts, CatalogTable.Unique unique) throws SQLException {
        List<Integer> places = mapping.positionsOf(unique.columns());
        if (places.isEmpty()) {
            return new BitSet();
        }
        TextRows rows = new TextRows(
                upserts,
                IntStream.concat(
                        IntStream.range(0, mapping.key().size()),
                        places.stream().mapToInt(place -> place)));
        String same = places.stream()
                .map(place -> column(place).matches(TextRows.TABLE, TextRows.text(place)))
                .collect(Collectors.joining(" AND "));
        return rows.positions(
                session, "SELECT s.n FROM %s JOIN %s ON %s WHERE NOT (%s)".formatted(rows.sql(), table, same, hasKey));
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

    private static List<@Nullable ByteBuffer> values(Change change, List<Integer> places) {
        List<@Nullable ByteBuffer> values = new ArrayList<>();
        places.forEach(place -> values.add(change.utf8(place)));
        return values;
    }
}
