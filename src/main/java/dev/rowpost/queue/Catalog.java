package dev.rowpost.queue;

import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.event.TableHistory;
import dev.rowpost.event.shape.Shape;
import dev.rowpost.schema.SchemaVersion;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jooq.DSLContext;
import org.jooq.Record;
import org.jooq.Result;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * A queue's captured tables at one moment.
 *
 * @param histories by capture id, for captures that have ended too
 * @param tables those that are captured now
 * @param withoutKey those whose key is no longer unique
 * @param fingerprints by capture id; any DDL on a table changes its own
 */
public record Catalog(
        Map<Integer, TableHistory> histories,
        List<Table> tables,
        List<TableName> withoutKey,
        Map<Integer, Long> fingerprints) {
    private static final String TABLES =
            "SELECT capture_id, schema_name, table_name, active, key_lost, first_seq, shape::text FROM rowpost._tables(?)";

    /** Has the database take note of DDL. Returns the known catalog itself if that still holds. */
    static Catalog read(DSLContext sql, QueueTables queue, @Nullable Catalog known) {
        sql.execute("SELECT rowpost._refresh(?)", queue.name());
        if (known != null && known.isCurrent(sql, queue)) {
            return known;
        }
        while (true) {
            Map<Integer, Long> before = fingerprints(sql, queue);
            sql.execute("SELECT rowpost._refresh(?)", queue.name());
            if (before.equals(fingerprints(sql, queue))) {
                return of(sql.fetch(TABLES, queue.name()), before);
            }
        }
    }

    /** Compares the low 64 bits of the fingerprints' sum, so that an idle worker fetches one row for any number of tables. */
    private boolean isCurrent(DSLContext sql, QueueTables queue) {
        String query = "SELECT coalesce(sum(fingerprint), 0) FROM rowpost._fingerprints(?, NULL, ?)";
        Record sum = sql.fetchSingle(query, queue.id(), SchemaVersion.CURRENT);
        return sum.get(0, BigInteger.class).longValue()
                == fingerprints.values().stream().reduce(0L, Long::sum);
    }

    private static Map<Integer, Long> fingerprints(DSLContext sql, QueueTables queue) {
        return sql.resultQuery("SELECT * FROM rowpost._fingerprints(?, NULL, ?)", queue.id(), SchemaVersion.CURRENT)
                .fetchMap(row -> row.get(0, Integer.class), row -> row.get(1, Long.class));
    }

    private static Catalog of(Result<Record> rows, Map<Integer, Long> fingerprints) {
        Map<Integer, TableHistory> histories = new LinkedHashMap<>();
        List<Table> tables = new ArrayList<>();
        List<TableName> withoutKey = new ArrayList<>();
        rows.intoGroups(DSL.field(DSL.name("capture_id"), Integer.class)).forEach((id, shapes) -> {
            Record capture = shapes.get(0);
            TableName name =
                    new TableName(capture.get("schema_name", String.class), capture.get("table_name", String.class));
            TableHistory history = new TableHistory(
                    name,
                    shapes.map(row -> Shape.parse(row.get("first_seq", Long.class), row.get("shape", String.class))));
            histories.put(id, history);
            if (capture.get("active", Boolean.class)) {
                tables.add(history.current());
                if (capture.get("key_lost", Boolean.class)) {
                    withoutKey.add(history.current().name());
                }
            }
        });
        return new Catalog(histories, List.copyOf(tables), List.copyOf(withoutKey), fingerprints);
    }
}
