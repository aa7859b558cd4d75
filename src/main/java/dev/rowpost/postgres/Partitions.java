package dev.rowpost.postgres;

import dev.rowpost.api.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads a table's partitions. Those of two databases are paired by their bounds. */
public final class Partitions {
    /**
     * A table or a partition.
     *
     * @param bound as {@code PARTITION OF} takes it, or an empty text for the table that was asked for
     * @param key as {@code PARTITION BY} takes it, or an empty text if it isn't partitioned
     */
    public record Node(TableName name, String bound, String key, List<Node> children) {
        public Optional<Node> child(String wantedBound) {
            return children.stream()
                    .filter(one -> one.bound.equals(wantedBound))
                    .findFirst();
        }

        public String sql() {
            return Quote.name(name);
        }
    }

    private static final String CHILDREN = """
            SELECT c.oid, n.nspname, c.relname, pg_get_expr(c.relpartbound, c.oid), coalesce(pg_get_partkeydef(c.oid), '')
            FROM pg_inherits JOIN pg_class c ON c.oid = inhrelid JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE inhparent = ?::int8::oid AND c.relispartition ORDER BY c.relname""";

    private Partitions() {}

    /** The table with its partitions at every level. */
    public static Node tree(SqlSession session, CatalogTable table) throws SQLException {
        return node(session, table.oid(), table.name(), "", table.partitionKey());
    }

    /** For each partition, at any level, the name that it has in the copy or would get there. */
    public static Map<TableName, TableName> names(
            SqlSession source, CatalogTable original, SqlSession target, CatalogTable copy) throws SQLException {
        Map<TableName, TableName> names = new LinkedHashMap<>();
        pair(tree(source, original), node(target, copy.oid(), copy.name(), "", original.partitionKey()), names);
        return names;
    }

    /** The name for the copy of a partition, from the names of its parent and of the parent's copy. */
    public static TableName nameFor(TableName partition, TableName parent, TableName copy) {
        if (parent.equals(copy)) {
            return partition;
        }
        return new TableName(
                copy.schema(),
                parent.table().equals(copy.table()) ? partition.table() : copy.table() + "_" + partition.table());
    }

    private static void pair(Node original, Node copy, Map<TableName, TableName> names) {
        if (!original.key().equals(copy.key())) {
            return;
        }
        for (Node child : original.children()) {
            Node there = copy.child(child.bound())
                    .orElseGet(() -> new Node(
                            nameFor(child.name(), original.name(), copy.name()),
                            child.bound(),
                            child.key(),
                            List.of()));
            names.put(child.name(), there.name());
            pair(child, there, names);
        }
    }

    private static Node node(SqlSession session, long oid, TableName name, String bound, String key)
            throws SQLException {
        List<Node> children = new ArrayList<>();
        if (!key.isEmpty()) {
            for (List<String> row : session.rows(CHILDREN, oid)) {
                children.add(node(
                        session,
                        Long.parseLong(row.get(0)),
                        new TableName(row.get(1), row.get(2)),
                        row.get(3),
                        row.get(4)));
            }
        }
        return new Node(name, bound, key, children);
    }
}
