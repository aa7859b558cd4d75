package dev.rowpost.monitor;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A row of {@code rowpost.backfills}. The server's error may quote a row. */
public record BackfillStatus(
        long id,
        String queue,
        String source,
        String state,
        long rowsSent,
        @Nullable Long rowsEstimated,
        @Nullable String lastError,
        long rowsFailed,
        @Nullable Double shareDone,
        long rowsWaiting) {
    /** Of a list that is oldest first, those that run and each table's last. */
    public static List<BackfillStatus> latest(List<BackfillStatus> backfills) {
        Map<List<String>, BackfillStatus> last = new LinkedHashMap<>();
        backfills.forEach(each -> last.put(List.of(each.queue, each.source), each));
        return backfills.stream()
                .filter(each -> each.isRunning() || last.containsValue(each))
                .toList();
    }

    public boolean isRunning() {
        return state.equals("running");
    }

    public boolean isDone() {
        return state.equals("done");
    }

    /** The estimate while it runs, or what was sent if that is more. */
    public long rowsExpected() {
        return isRunning() && rowsEstimated != null ? Math.max(rowsSent, rowsEstimated) : rowsSent;
    }

    public Json toJson() {
        return toJsonWithoutError().with("last_error", lastError);
    }

    Json toJsonWithoutError() {
        return Json.object()
                .with("id", id)
                .with("queue", queue)
                .with("source", source)
                .with("state", state)
                .with("rows_sent", rowsSent)
                .with("rows_estimated", rowsEstimated)
                .with("rows_failed", rowsFailed)
                .with("rows_waiting", rowsWaiting)
                .with("share_done", shareDone);
    }
}
