package dev.rowpost.move;

import dev.rowpost.api.TableName;
import dev.rowpost.verify.Findings;
import dev.rowpost.verify.QueueCopy;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What a cut-over has found of the captured tables.
 *
 * @param results each table's last comparison of all rows
 * @param wrongRows for each table, how many rows aren't known to be equal
 * @param comparedWhole the tables whose rows were all compared after writes had stopped
 */
public record Verified(List<QueueCopy.Result> results, Map<TableName, Long> wrongRows, List<TableName> comparedWhole) {
    /** Takes a comparison of all tables after writes have stopped. */
    public static Verified of(List<QueueCopy.Result> results) {
        Map<TableName, Long> wrongRows = new LinkedHashMap<>();
        results.forEach(result -> wrongRows.put(result.found().table().name(), wrongRows(result.found())));
        return new Verified(results, wrongRows, List.copyOf(wrongRows.keySet()));
    }

    static long wrongRows(Findings found) {
        return found.differences() + found.waiting() + found.changing();
    }
}
