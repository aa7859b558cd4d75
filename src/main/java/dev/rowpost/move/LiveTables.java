package dev.rowpost.move;

import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.event.TableHistory;
import dev.rowpost.queue.Catalog;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Keeps a {@link LiveTable} for each capture. It starts a new one after DDL on either side, and gives its copy new triggers. */
final class LiveTables {
    private final TargetLog target;
    private final Cutover cutover;
    private Map<Integer, LiveTable> tables = Map.of();
    private Map<Integer, TableName> copyNames = Map.of();

    LiveTables(TargetLog target, Cutover cutover) {
        this.target = target;
        this.cutover = cutover;
    }

    Map<Integer, LiveTable> byCapture() {
        return tables;
    }

    List<LiveTable> all() {
        return List.copyOf(tables.values());
    }

    /** @param captures as they were before the catalog was read, so that DDL in between shows in the next call */
    void update(List<SourceChanges.Capture> captures, Catalog catalog) throws SQLException {
        Map<TableName, TableName> pairs = cutover.copies(catalog.tables());
        copyNames = new LinkedHashMap<>();
        for (SourceChanges.Capture capture : captures) {
            tableOf(capture, catalog)
                    .map(table -> pairs.get(table.name()))
                    .ifPresent(name -> copyNames.put(capture.id(), name));
        }
        Map<Integer, TargetLog.Copy> copies = target.copies(copyNames);
        Map<Integer, LiveTable> now = new LinkedHashMap<>();
        for (SourceChanges.Capture capture : captures) {
            Table table = tableOf(capture, catalog).orElse(null);
            LiveTable known = tables.get(capture.id());
            if (table != null) {
                boolean isCurrent =
                        known != null && known.hasSource(table, capture) && known.hasCopy(copies.get(capture.id()));
                now.put(capture.id(), known != null && isCurrent ? known : start(table, capture));
            }
        }
        tables = now;
    }

    boolean hasCopyChanged() throws SQLException {
        Map<Integer, TargetLog.Copy> copies = target.copies(copyNames);
        return tables.values().stream().anyMatch(table -> !table.hasCopy(copies.get(table.id())));
    }

    private LiveTable start(Table table, SourceChanges.Capture capture) throws SQLException {
        TableName name = copyNames.get(capture.id());
        if (name == null) {
            return new LiveTable(table, capture, null, null);
        }
        LogTrigger trigger =
                capture.hasEvents() ? target.watch(capture.id(), table, name).orElse(null) : null;
        return new LiveTable(
                table, capture, target.copies(Map.of(capture.id(), name)).get(capture.id()), trigger);
    }

    private static Optional<Table> tableOf(SourceChanges.Capture capture, Catalog catalog) {
        return Optional.ofNullable(catalog.histories().get(capture.id())).map(TableHistory::current);
    }
}
