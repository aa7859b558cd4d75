package dev.rowpost.sink.postgres;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Failure;
import dev.rowpost.api.SinkTransaction;
import dev.rowpost.api.Table;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * The changes of schema that a claim has tried in vain. If it starts over, the new claim takes these, and so doesn't start over
 * for the same cause.
 *
 * @param busy the tables whose events are put off
 * @param keptConstraints the tables that have a constraint which rows wait for, and which couldn't be dropped
 * @param outdated the tables that the source has altered since the worker read its catalog
 */
record Obstacles(Map<Table, CopyBusyException> busy, Set<Table> keptConstraints, Set<Table> outdated) {
    private static final Duration DELAY_IF_STILL_OUTDATED = Duration.ofSeconds(1);

    Obstacles() {
        this(new HashMap<>(), new HashSet<>(), new HashSet<>());
    }

    /** Answers for an event of a busy table, unless a newer catalog may help. */
    void putOff(Batch batch, int index, Table table) {
        Failure why = Objects.requireNonNull(busy.get(table)).failure();
        if (why.fix() != null) {
            batch.putOff(index, why);
        } else if (!why.retryAfter().isZero()) {
            batch.putOff(index, why.retryAfter());
        } else if (outdated.add(table)) {
            busy.remove(table);
            throw new SinkTransaction.RestartException(why.cause());
        } else {
            batch.putOff(index, DELAY_IF_STILL_OUTDATED);
        }
    }
}
