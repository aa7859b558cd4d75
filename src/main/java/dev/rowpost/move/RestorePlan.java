package dev.rowpost.move;

import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Decides when the target gets each entry of a dump, by what the source's catalog says of its object. */
final class RestorePlan {
    enum Kind {
        PRIMARY_KEY,
        /** The sink may need it to find rows. */
        EARLY_INDEX,
        LATE_INDEX,
        FOREIGN_KEY,
        /** Rowpost's own objects, {@code NOT VALID} constraints, and what would act on the move's own statements. */
        LEFT_OUT
    }

    /**
     * Entries that run in one transaction, such as an index with those of the partitions and its comment.
     *
     * @param name as {@link #BUILT} gives it in the target
     * @param bytes the size of its table
     */
    record Group(Kind kind, String name, long bytes) {}

    private static final String GROUPS = """
            WITH sizes AS (
                SELECT c.oid, c.relkind, (SELECT sum(relpages) * 8192 FROM pg_class
                    WHERE oid = ANY (c.oid || ARRAY(SELECT relid::oid FROM pg_partition_tree(c.oid)))) AS bytes
                FROM %1$s c WHERE relkind IN ('r', 'p', 'm')
            ), indexes AS (
                SELECT coalesce(member.relid, i.indexrelid) AS oid, 'index ' || i.indexrelid::regclass AS name, bytes, CASE
                    WHEN i.indisprimary THEN 'PRIMARY_KEY'
                    WHEN t.relkind = 'm' THEN 'LATE_INDEX'
                    -- A published table refuses updates until it has its replica identity.
                    WHEN i.indisreplident THEN 'EARLY_INDEX'
                    WHEN EXISTS (SELECT FROM pg_index WHERE indrelid = t.oid AND indisprimary AND indimmediate AND NOT indisexclusion) THEN 'LATE_INDEX'
                    WHEN i.indisunique OR i.indexrelid = (
                        SELECT min(indexrelid) FROM pg_index JOIN pg_class x ON x.oid = indexrelid JOIN pg_am a ON a.oid = x.relam
                        WHERE indrelid = t.oid AND amname = 'btree' AND indisvalid AND indpred IS NULL AND indexprs IS NULL) THEN 'EARLY_INDEX'
                    ELSE 'LATE_INDEX' END AS kind
                FROM sizes t JOIN pg_index i ON i.indrelid = t.oid JOIN pg_class top ON top.oid = i.indexrelid AND NOT top.relispartition
                LEFT JOIN pg_partition_tree(i.indexrelid) member ON true
            )
            SELECT 'pg_class'::regclass::oid, oid::oid, kind, name, bytes FROM indexes
            UNION ALL
            SELECT k.tableoid, k.oid, kind, name, bytes FROM indexes i JOIN pg_constraint k ON conindid = i.oid AND contype IN ('p', 'u', 'x')
            UNION ALL
            SELECT k.tableoid, k.oid, 'FOREIGN_KEY', format('foreign key %%I on %%s', conname, conrelid::regclass), bytes
            FROM pg_constraint k JOIN sizes t ON t.oid = conrelid WHERE contype = 'f' AND convalidated
            UNION ALL
            SELECT *, 'LEFT_OUT', '', 0 FROM (
                SELECT tableoid, oid FROM pg_constraint WHERE NOT convalidated
                UNION ALL SELECT tableoid, oid FROM pg_trigger WHERE starts_with(tgname, '!rowpost_')
                UNION ALL SELECT tableoid, oid FROM pg_extension WHERE extnamespace = to_regnamespace('rowpost')
                UNION ALL SELECT tableoid, oid FROM pg_event_trigger
                UNION ALL SELECT tableoid, oid FROM pg_publication WHERE puballtables) left_out""";

    private static final String BUILT = """
            SELECT 'index ' || indexrelid::regclass FROM pg_index
            UNION ALL SELECT format('foreign key %I on %s', conname, conrelid::regclass) FROM pg_constraint WHERE contype = 'f'""";

    private final Dump dump;
    private final Map<Integer, Group> groupOf = new HashMap<>();

    /** Reads the source's catalog, which must come after the dump. */
    RestorePlan(Dump dump, SqlSession source, Scope scope) throws SQLException {
        this.dump = dump;
        Map<Dump.Id, Group> groups = new HashMap<>();
        source.read(() -> source.query(
                        GROUPS.formatted(scope.relations()),
                        List.of(),
                        row -> Map.entry(
                                new Dump.Id(row.getLong(1), row.getLong(2)),
                                new Group(Kind.valueOf(row.getString(3)), row.getString(4), row.getLong(5)))))
                .forEach(pair -> groups.put(pair.getKey(), pair.getValue()));
        for (Dump.Entry entry : dump.entries()) {
            Group group = entry.isAddition()
                    ? entry.needs().stream()
                            .map(groupOf::get)
                            .filter(Objects::nonNull)
                            .findFirst()
                            .orElse(null)
                    : groups.get(entry.id());
            if (group != null) {
                groupOf.put(entry.number(), group);
            }
        }
    }

    String settings() {
        return dump.settings();
    }

    /** The entries that come after the rows, or else those that come before them. */
    List<Dump.Entry> entries(boolean late) {
        // A function may name a constraint, as in ON CONFLICT ON CONSTRAINT, and then needs it first.
        Set<Group> needed = new HashSet<>();
        for (Dump.Entry entry : dump.entries()) {
            if (!groupOf.containsKey(entry.number())) {
                entry.needs().forEach(number -> needed.add(groupOf.get(number)));
            }
        }
        List<Dump.Entry> entries = new ArrayList<>();
        for (Dump.Entry entry : dump.entries()) {
            Group group = groupOf.get(entry.number());
            boolean isLate = group != null
                    && (group.kind() == Kind.LATE_INDEX || group.kind() == Kind.FOREIGN_KEY)
                    && !needed.contains(group);
            if (isLate == late && (group == null || group.kind() != Kind.LEFT_OUT)) {
                entries.add(entry);
            }
        }
        // A table's owner needs its right on the schema, which pg_dump grants last.
        entries.sort(Comparator.comparing(entry -> !(entry.kind().equals("SCHEMA")
                || (entry.kind().equals("ACL") && entry.name().startsWith("SCHEMA ")))));
        return entries;
    }

    /** The indexes and foreign keys that the target lacks. The sink gives a later table its primary key. */
    Map<Group, List<Dump.Entry>> unbuilt(SqlSession target) throws SQLException {
        Set<String> built = Set.copyOf(target.read(() -> target.query(BUILT, List.of(), row -> row.getString(1))));
        Map<Group, List<Dump.Entry>> groups = new LinkedHashMap<>();
        for (Dump.Entry entry : dump.entries()) {
            Group group = groupOf.get(entry.number());
            if (group != null
                    && group.kind() != Kind.LEFT_OUT
                    && group.kind() != Kind.PRIMARY_KEY
                    && !built.contains(group.name())) {
                groups.computeIfAbsent(group, same -> new ArrayList<>()).add(entry);
            }
        }
        return groups;
    }
}
