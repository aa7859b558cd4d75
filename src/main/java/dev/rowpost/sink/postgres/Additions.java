package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.Partitions;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.postgresql.util.ServerErrorMessage;

/** Finds the enum values and the partitions that the source has and the target lacks. No event announces them. */
record Additions(SqlSession source, SqlSession target) {
    private static final String ENUMS = """
            WITH RECURSIVE used (type) AS (
                SELECT reltype FROM pg_class WHERE oid = ?::int8::oid
                UNION
                SELECT inside.type FROM used JOIN pg_type t ON t.oid = used.type, LATERAL (
                    SELECT atttypid FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0
                    UNION ALL VALUES (t.typelem), (t.typbasetype)) inside (type))
            SELECT format_type(type, NULL), array_agg(enumlabel::text ORDER BY enumsortorder)
            FROM used JOIN pg_enum ON enumtypid = type GROUP BY type""";

    /** Whether the error may come from a value or a partition that was added to the source only. */
    static boolean mayExplain(SQLException error) {
        return PostgresErrors.fromServer(error)
                .map(ServerErrorMessage::getRoutine)
                .filter(Set.of("enum_in", "ExecFindPartition")::contains)
                .isPresent();
    }

    List<SchemaChange> of(CatalogTable original, CatalogTable copy) throws SQLException {
        List<SchemaChange> changes = new ArrayList<>(enumValues(original, copy));
        for (String sql : Partitions.missing(source, original, target, copy)) {
            changes.add(
                    new SchemaChange("the target's " + copy.name() + " lacks a partition that the source has", sql));
        }
        return changes;
    }

    List<SchemaChange> enumValues(CatalogTable original, CatalogTable copy) throws SQLException {
        Map<String, List<String>> present = enums(target, copy);
        List<SchemaChange> changes = new ArrayList<>();
        if (present.isEmpty()) {
            return changes;
        }
        enums(source, original).forEach((type, labels) -> {
            List<String> there = present.getOrDefault(type, labels);
            for (int i = 0; i < labels.size(); i++) {
                if (!there.contains(labels.get(i))) {
                    String place = i == 0
                            ? "BEFORE " + Quote.literal(there.get(0))
                            : "AFTER " + Quote.literal(labels.get(i - 1));
                    changes.add(new SchemaChange(
                            "the target's enum " + type + " lacks a value that the source has",
                            "ALTER TYPE %s ADD VALUE IF NOT EXISTS %s %s"
                                    .formatted(type, Quote.literal(labels.get(i)), place)));
                }
            }
        });
        return changes;
    }

    private static Map<String, List<String>> enums(SqlSession session, CatalogTable table) throws SQLException {
        return session
                .query(ENUMS, List.of(table.oid()), row -> Map.entry(row.getString(1), SqlSession.texts(row, 2)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}
