package dev.rowpost.sink.postgres;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Outcome;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One transaction's outcomes. They are given to the batch only after the commit. */
final class PendingOutcomes {
    private final Batch batch;
    private final @Nullable Outcome[] outcomes;
    private boolean any;

    PendingOutcomes(Batch batch) {
        this.batch = batch;
        outcomes = new Outcome[batch.events().size()];
    }

    void set(List<Change> changes, Outcome outcome) {
        changes.forEach(change -> outcomes[change.index()] = outcome);
        any |= !changes.isEmpty();
    }

    /** An event that was skipped for a later one of its row gets the outcome of that one. */
    void share(Change earlier, Change later) {
        outcomes[earlier.index()] = outcomes[later.index()];
    }

    boolean shouldWrapUp() {
        return any && batch.shouldWrapUp();
    }

    void give() {
        for (int i = 0; i < outcomes.length; i++) {
            Outcome outcome = outcomes[i];
            if (outcome != null) {
                batch.answer(i, outcome);
            }
        }
    }
}
