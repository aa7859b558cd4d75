package dev.rowpost.postgres;

import dev.rowpost.api.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Compares the partitions of a table in two databases, by their bounds. */
public final class Partitions {
    private record Partition(long oid, TableName name, String bound, String key) {}

    private static final String CHILDREN = """
            SELECT c.oid, n.nspname, c.relname, pg_get_expr(c.relpartbound, c.oid), coalesce(pg_get_partkeydef(c.oid), '')
            FROM pg_inherits JOIN pg_class c ON c.oid = inhrelid JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE inhparent = ?::int8::oid AND c.relispartition ORDER BY c.relname""";

    private final SqlSession source;
    private final SqlSession target;
    private final List<String> statements = new ArrayList<>();
    private final Map<TableName, TableName> names = new LinkedHashMap<>();

    private Partitions(SqlSession source, SqlSession target) {
        this.source = source;
        this.target = target;
    }

    /** The statements that create what the copy lacks. None if it is partitioned in another way, or not at all. */
    public static List<String> missing(SqlSession source, CatalogTable original, SqlSession target, CatalogTable copy)
            throws SQLException {
        Partitions partitions = new Partitions(source, target);
        partitions.compare(
                new Partition(original.oid(), original.name(), "", original.partitionKey()),
                new Partition(copy.oid(), copy.name(), "", copy.partitionKey()));
        return partitions.statements;
    }

    /** For each partition, at any level, the name that it has in the copy or would get there. */
    public static Map<TableName, TableName> names(
            SqlSession source, CatalogTable original, SqlSession target, CatalogTable copy) throws SQLException {
        Partitions partitions = new Partitions(source, target);
        partitions.compare(
                new Partition(original.oid(), original.name(), "", original.partitionKey()),
                new Partition(copy.oid(), copy.name(), "", original.partitionKey()));
        return partitions.names;
    }

    private void compare(Partition original, Partition copy) throws SQLException {
        if (original.key().isEmpty() || !original.key().equals(copy.key())) {
            return;
        }
        List<Partition> present = children(target, copy);
        for (Partition child : children(source, original)) {
            Partition there = present.stream()
                    .filter(one -> one.bound().equals(child.bound()))
                    .findFirst()
                    .orElse(null);
            if (there == null) {
                there = new Partition(
                        0, nameFor(child.name(), original.name(), copy.name()), child.bound(), child.key());
                statements.add("CREATE TABLE IF NOT EXISTS %s PARTITION OF %s %s%s"
                        .formatted(
                                Quote.name(there.name()),
                                Quote.name(copy.name()),
                                child.bound(),
                                child.key().isEmpty() ? "" : " PARTITION BY " + child.key()));
            }
            names.put(child.name(), there.name());
            compare(child, there);
        }
    }

    private static TableName nameFor(TableName partition, TableName parent, TableName copy) {
        if (parent.equals(copy)) {
            return partition;
        }
        return new TableName(
                copy.schema(),
                parent.table().equals(copy.table()) ? partition.table() : copy.table() + "_" + partition.table());
    }

    private static List<Partition> children(SqlSession session, Partition parent) throws SQLException {
        return session.query(
                CHILDREN,
                List.of(parent.oid()),
                row -> new Partition(
                        row.getLong(1),
                        new TableName(row.getString(2), row.getString(3)),
                        row.getString(4),
                        row.getString(5)));
    }
}
