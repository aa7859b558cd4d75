package dev.rowpost.monitor;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A row of {@code rowpost.repairs}. The server's error may quote a row.
 *
 * @param isRecent whether it hasn't ended, or ended in the last day
 */
public record RepairStatus(
        String queue,
        String source,
        String cause,
        String state,
        double shareDone,
        long rowsRepaired,
        long rowsExtra,
        Instant startedAt,
        @Nullable Instant finishedAt,
        @Nullable String lastError,
        boolean isRecent) {
    /** Of a list that is oldest first, each table's last if it is recent. A table has one repair at a time. */
    public static List<RepairStatus> latest(List<RepairStatus> repairs) {
        Map<List<String>, RepairStatus> last = new HashMap<>();
        repairs.forEach(each -> last.put(each.table(), each));
        return repairs.stream()
                .filter(each -> each.isRecent && each.equals(last.get(each.table())))
                .toList();
    }

    private List<String> table() {
        return List.of(queue, source);
    }

    public Json toJson() {
        return toJsonWithoutError().with("last_error", lastError);
    }

    Json toJsonWithoutError() {
        return Json.object()
                .with("queue", queue)
                .with("source", source)
                .with("cause", cause)
                .with("state", state)
                .with("share_done", shareDone)
                .with("rows_repaired", rowsRepaired)
                .with("rows_extra", rowsExtra)
                .with("started_at", startedAt)
                .with("finished_at", finishedAt);
    }
}
