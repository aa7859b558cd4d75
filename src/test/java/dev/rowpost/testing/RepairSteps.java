package dev.rowpost.testing;

import static org.awaitility.Awaitility.await;

import dev.rowpost.worker.SteppedWorker;
import java.time.Duration;

/** Takes a stepped worker through repairs and checks, as if their pauses had passed. */
public final class RepairSteps {
    private RepairSteps() {}

    /** A check pauses 80 times as long as its last step took, which on a busy machine is longer than a test may wait. */
    public static void skipCheckPauses(TestDatabase db) {
        db.run(
                "UPDATE rowpost._check_pace SET next_step_at = now(); UPDATE rowpost._repair SET next_step_at = now() WHERE paced AND state = 'running'");
    }

    /** Has the janitor visit, and steps until no event is pending and no repair or check is running or due. */
    public static void finish(TestDatabase db, SteppedWorker worker) {
        await().pollInSameThread().pollInterval(Duration.ofMillis(1)).until(() -> {
            db.run(
                    "UPDATE rowpost._check_pace SET next_step_at = now(); UPDATE rowpost._repair SET next_step_at = now() WHERE state = 'running'");
            worker.tidy();
            worker.drain();
            return db.number("""
                    SELECT (SELECT count(*) FROM rowpost._repair WHERE state = 'running') + (SELECT sum(pending) FROM rowpost.queues)
                        + (SELECT count(*) FROM rowpost._copy_state WHERE needs_recheck)""") == 0;
        });
    }

    /** The same, once this many repairs have started in all. The worker asks for its copies' ids in the background. */
    public static void finish(TestDatabase db, SteppedWorker worker, int repairs) {
        await().pollInSameThread().pollInterval(Duration.ofMillis(10)).until(() -> {
            worker.pass();
            worker.tidy();
            return db.number("SELECT count(*) FROM rowpost.repairs") >= repairs;
        });
        finish(db, worker);
    }

    /** Lets {@code verify_every} pass, and finishes the checks. */
    public static void check(TestDatabase db, SteppedWorker worker) {
        db.run("UPDATE rowpost._copy_state SET checked_at = checked_at - interval '25 hours'");
        finish(db, worker);
    }
}
