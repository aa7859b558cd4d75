package dev.rowpost.worker;

import dev.rowpost.worker.flow.MemoryBudget;

/** Makes a queue's claims. Its threads share one instance. */
interface Claims {
    enum Result {
        /** Events were marked. */
        MARKED,
        /** The claim was given up, and the next one will get further. */
        TRY_AGAIN,
        /** It was given up because other claims have the memory that its events need. */
        NEEDS_MEMORY,
        /** There is nothing to deliver now, or the sink took nothing. */
        NOTHING
    }

    /** Takes one claim from its first lock to its end. */
    Result run(boolean probe, MemoryBudget.Reservation memory);
}
