package dev.rowpost.sink.postgres;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Failure;
import dev.rowpost.api.Outcome;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The outcomes of one try to write a batch. They are given to the batch only if its writes are kept. */
final class PendingOutcomes {
    private final Batch batch;
    private final BitSet answered = new BitSet();
    private final @Nullable Failure[] failures;

    PendingOutcomes(Batch batch) {
        this.batch = batch;
        failures = new Failure[batch.events().size()];
    }

    /** With no failure, the changes are written. */
    void set(List<Change> changes, Optional<Failure> failure) {
        for (Change change : changes) {
            answered.set(change.index());
            failures[change.index()] = failure.orElse(null);
        }
    }

    /** An event that was skipped for a later one of its row gets the outcome of that one. */
    void share(Change earlier, Change later) {
        answered.set(earlier.index(), answered.get(later.index()));
        failures[earlier.index()] = failures[later.index()];
    }

    boolean isWritten(Change change) {
        return answered.get(change.index()) && !hasFailed(change);
    }

    boolean hasFailed(Change change) {
        return failures[change.index()] != null;
    }

    boolean shouldWrapUp() {
        return !answered.isEmpty() && batch.shouldWrapUp();
    }

    void give() {
        answered.stream().forEach(index -> {
            Failure failure = failures[index];
            if (failure == null) {
                batch.answer(index, Outcome.DELIVERED);
            } else {
                batch.fail(index, failure);
            }
        });
    }
}
