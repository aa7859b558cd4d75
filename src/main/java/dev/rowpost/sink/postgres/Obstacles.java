package dev.rowpost.sink.postgres;

import dev.rowpost.api.Batch;
import dev.rowpost.api.SinkTransaction;
import dev.rowpost.api.Table;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** What a claim has tried in vain. If it starts over, the new claim takes this, and so doesn't start over for the same cause for ever. */
final class Obstacles {
    private static final Duration WAIT = Duration.ofMillis(200);
    private static final int MAX_RESTARTS_FOR_DEADLOCKS = 2;

    /** The tables whose copies can't be written now. */
    final Map<Table, CopyBusyException> busy = new HashMap<>();

    /** The tables that have a constraint which rows wait for, and which couldn't be dropped. */
    final Set<Table> keptConstraints = new HashSet<>();

    private int deadlocks;

    /** Answers for an event of a busy table, or ends the transaction. */
    void answer(Batch batch, int index, Table table) {
        CopyBusyException why = Objects.requireNonNull(busy.get(table));
        if (why.effect() == CopyBusyException.Effect.OUTAGE) {
            throw why;
        } else if (why.effect() == CopyBusyException.Effect.WAIT) {
            busy.values().removeIf(other -> other.effect() != CopyBusyException.Effect.PUT_OFF);
            throw new SinkTransaction.RestartException(why.failure().cause(), WAIT);
        } else if (why.failure().fix() != null) {
            batch.putOff(index, why.failure());
        } else {
            batch.putOff(index, why.retryAfter());
        }
    }

    /** The other session may wait for an earlier batch. If undoing those doesn't help, the deadlock is a failure of its row. */
    boolean restartsForDeadlock() {
        return ++deadlocks <= MAX_RESTARTS_FOR_DEADLOCKS;
    }
}
