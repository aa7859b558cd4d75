package dev.rowpost.sink.postgres;

import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/**
 * Gives each copy an id of its cluster, timeline, database and table. A failover or a point-in-time recovery starts a
 * timeline, which shows after its first checkpoint. A restore of a dump makes new tables. A restart loses no commit.
 */
final class CopyIdReader {
    private static final String IDS = """
            SELECT n.nspname, c.relname, concat_ws(' ', server.id, c.oid)
            FROM unnest(?::text[], ?::text[]) wanted (schema, name)
            JOIN pg_namespace n ON n.nspname = wanted.schema::name
            JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = wanted.name::name,
                (SELECT concat_ws(' ', (SELECT system_identifier FROM pg_control_system()), (SELECT timeline_id FROM pg_control_checkpoint()), oid)
                 FROM pg_database WHERE datname = current_database()) server (id)""";

    private CopyIdReader() {}

    /** Takes the names that a table's copy may have, in order. Call it inside {@link SqlSession#read}. */
    static Map<Table, String> read(SqlSession session, List<Table> tables, Function<Table, List<TableName>> candidates)
            throws SQLException {
        List<TableName> names =
                tables.stream().map(candidates).flatMap(List::stream).toList();
        Map<TableName, String> byName = new HashMap<>();
        session.query(
                        IDS,
                        List.of(
                                names.stream().map(TableName::schema).toArray(String[]::new),
                                names.stream().map(TableName::table).toArray(String[]::new)),
                        row -> Map.entry(new TableName(row.getString(1), row.getString(2)), row.getString(3)))
                .forEach(found -> byName.put(found.getKey(), found.getValue()));
        Map<Table, String> ids = new HashMap<>();
        for (Table table : tables) {
            candidates.apply(table).stream()
                    .map(byName::get)
                    .filter(Objects::nonNull)
                    // No rename changes the last name. In a swap, the first is that of another table's copy.
                    .reduce((first, last) -> last)
                    .ifPresent(id -> ids.put(table, id));
        }
        return ids;
    }
}
