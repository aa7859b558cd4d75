package dev.rowpost.queue;

import dev.rowpost.postgres.KeyRange;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jooq.Record;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * A queue's repairs and checks, which {@code db/functions/repair} keeps. Each call is a short transaction of its own.
 *
 * @param verifyEvery how often a check is due, if ever
 */
public record Repairs(QueueStore store, Optional<Duration> verifyEvery) {
    /** Starts a repair for each new cause, and a check if one is due. For a sink that supports neither, it ends them. */
    public void startDue(boolean supported) {
        store.step("SELECT rowpost._start_repairs(?, ?, ?::interval)", store.queue(), supported, interval());
    }

    /** Advances one job, and has the worker take the step if it needs the sink. Returns whether any job got further. */
    public boolean step(Predicate<RepairStep> worker) {
        List<Record> steps =
                store.step("SELECT * FROM rowpost._repair_step(?, ?::interval)", store.queue(), interval());
        return !steps.isEmpty() && (steps.get(0).get("phase") == null || worker.test(RepairStep.of(steps.get(0))));
    }

    /** Whether a repair may be about to bring or delete rows that other events wait for. */
    public boolean isRepairingRows() {
        return store.step("SELECT rowpost._is_repairing_rows(?)", store.id())
                .get(0)
                .get(0, Boolean.class);
    }

    /** The table's next range of keys. */
    public KeyRange nextRange(RepairStep step) {
        String query = "SELECT last FROM rowpost._next_repair_range(?, ?::text[], ?)";
        List<Record> last = store.step(query, step.capture(), array(step.after()), step.rangeRows());
        return new KeyRange(step.after(), last.isEmpty() ? null : Load.Plan.texts(last.get(0), 0));
    }

    public void saveAlter(RepairStep step, boolean rowsFollow) {
        store.step("SELECT rowpost._save_alter(?, ?, ?)", step.repair(), step.number(), rowsFollow);
    }

    public void saveExtraKeys(
            RepairStep step,
            @Nullable List<String> last,
            long rowsRead,
            List<List<String>> keys,
            long unmatchable,
            boolean byText) {
        store.step(
                "SELECT rowpost._save_extra_keys(?, ?, ?::text[], ?, ?::jsonb, ?, ?)",
                step.repair(),
                step.number(),
                array(last),
                rowsRead,
                json(keys),
                unmatchable,
                byText);
    }

    /** Also queues the rows with these keys, unless the queue's {@code repair} is {@code off}. */
    public void saveDifferences(
            RepairStep step, @Nullable List<String> last, long rowsRead, int nextRangeRows, List<List<String>> keys) {
        store.step(
                "SELECT rowpost._save_differences(?, ?, ?::text[], ?, ?, ?::jsonb)",
                step.repair(),
                step.number(),
                array(last),
                rowsRead,
                nextRangeRows,
                json(keys));
    }

    /** Lets any worker take the step again at once. */
    public void giveBack(RepairStep step) {
        store.step("SELECT rowpost._fail_repair_step(?, ?, NULL)", step.repair(), step.number());
    }

    /** Has the step tried again later. The cause must have no row data. */
    public void fail(RepairStep step, String cause) {
        store.step(
                "SELECT rowpost._fail_repair_step(?, ?, rowpost._from_utf8(?))",
                step.repair(),
                step.number(),
                ErrorText.stored(ErrorText.clean(cause)));
    }

    /** Puts off the next step of all checks, by as much as this time calls for. */
    public void spendCheckTime(Duration time) {
        store.step("SELECT rowpost._spend_check_time(?, ?::interval)", store.queue(), time.toString());
    }

    private @Nullable String interval() {
        return verifyEvery.map(Duration::toString).orElse(null);
    }

    private static @Nullable Object array(@Nullable List<String> texts) {
        return texts == null ? null : texts.toArray(String[]::new);
    }

    private static String json(List<List<String>> keys) {
        return JsonMapper.shared().writeValueAsString(keys);
    }
}
