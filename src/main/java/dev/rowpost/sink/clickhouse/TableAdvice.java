package dev.rowpost.sink.clickhouse;

import dev.rowpost.api.Advice;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What {@code doctor} says about a table that fits, but could lose rows or is slow to write. */
final class TableAdvice {
    private TableAdvice() {}

    static List<Advice> of(Target target, @Nullable StoredTable generations) {
        List<Advice> advice = new ArrayList<>();
        StoredTable local = target.local();
        String table = "the table " + local.name() + " in ClickHouse";
        if (!local.isInCluster() && !local.definition().matches("(?s).*fsync_after_insert = (1|true).*")) {
            advice.add(Advice.warning(
                    table
                            + " answers an insert before it is on disk, so a power failure can lose rows until the next check",
                    "Run there: ALTER TABLE " + Sql.name(local.name()) + " MODIFY SETTING " + Ddl.DURABLE));
        }
        if (target.rowsCanMove() || !UsersTables.isSortedByKey(target.copy(), local)) {
            advice.add(
                    Advice.notice(
                            table + " isn't sorted by the source's key alone, so inserts and checks have to search it",
                            "If they are too slow, sort it by the key, and add a projection or a second table for your queries."));
        }
        if (target.stored().isInCluster()
                && !target.copy().isHistory()
                && (generations == null || !generations.isInCluster())) {
            advice.add(Advice.warning(
                    table + " is in a cluster, but " + Generations.tableFor(target.copy())
                            + " is not, so changes can be lost if the url leads to another server",
                    "Create that table on every server as one ReplicatedMergeTree."));
        }
        return advice;
    }
}
