package dev.rowpost.sink.clickhouse;

import dev.rowpost.api.SourceDatabase;
import dev.rowpost.api.Table;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.sink.Failures;
import java.util.List;

/** Keeps a worker that hasn't seen a migration yet from undoing what another has done for it in ClickHouse. */
final class SourceColumns {
    private SourceColumns() {}

    private record Sent(String name, String sqlType, boolean isKey) {}

    /** Throws an outage if the source has recorded other columns. It has none for a table that is no longer captured. */
    static void requireCurrent(SourceDatabase source, Table table) {
        List<Sent> recorded = source.transact(connection -> new SqlSession(connection)
                .query(
                        "SELECT name, sql_type, is_key FROM rowpost._source_columns(?, ?, ?)",
                        List.of(
                                source.queue(),
                                table.capturedAs().schema(),
                                table.capturedAs().table()),
                        row -> new Sent(row.getString(1), row.getString(2), row.getBoolean(3))));
        List<Sent> seen = table.columns().stream()
                .map(column ->
                        new Sent(column.name(), column.sqlType(), table.key().contains(column.name())))
                .toList();
        if (!recorded.isEmpty() && !recorded.equals(seen)) {
            throw Failures.outage(table.name() + " has just been altered in the source", "");
        }
    }
}
