package dev.rowpost.queue;

import java.util.List;

/** Which pending events a claim of whole transactions takes. {@code R__fn_cuts.sql} has the rules. */
public sealed interface Cut {
    /** All events, if one batch holds them and none is beyond this id. */
    record Open(long lastId) implements Cut {
        /** Takes the result of {@link CutClaim#findPending}. */
        public boolean has(FoundEvents all, ClaimPlan batch) {
            return all.count() <= batch.maxEvents() && all.bytes() <= batch.maxBytes() && !all.anyBeyond(lastId);
        }
    }

    /**
     * The events up to an id, without those of some transactions.
     *
     * @param nextTxid this transaction and all above it are left out too
     * @param isLast whether it has all that the plan found
     */
    record Closed(long lastId, long events, long nextTxid, List<Long> leftOut, boolean isLast) implements Cut {}

    /** A restore has brought one whose transaction ids mean nothing here. */
    record Restored() implements Cut {}
}
