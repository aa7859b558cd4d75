package dev.rowpost.sink.postgres;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Event;
import dev.rowpost.api.Op;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Row;
import dev.rowpost.api.Table;
import dev.rowpost.sink.ClaimSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * Replaces events whose values may be of a type that the copy no longer has, such as a renamed enum value. Their rows are
 * queued again from the source, in the claim's transaction. Such a row is never replaced in turn, so a bad value still fails.
 */
final class OldEvents {
    private static final Duration DELAY = Duration.ofSeconds(1);

    private final Batch batch;
    private final int size;
    private final BitSet answered = new BitSet();

    OldEvents(Batch batch, int size) {
        this.batch = batch;
        this.size = size;
    }

    boolean isAnswered(int index) {
        return answered.get(index);
    }

    /** Returns whether it has answered for any event of this table. */
    boolean replace(Table table) {
        BitSet events = new BitSet();
        List<String> keys = new ArrayList<>();
        for (int i = 0; i < size; i++) {
            Event event = batch.events().get(i);
            Row row = event.after();
            if (!answered.get(i) && event.op() != Op.READ && row != null && table.equals(event.table())) {
                events.set(i);
                table.key().forEach(name -> keys.add(row.get(name)));
            }
        }
        Optional<Boolean> done = keys.isEmpty() || keys.contains(null)
                ? Optional.empty()
                : Original.find(new ClaimSource(batch), table)
                        .filter(original -> original.hasChangedTypes() && !original.isNewer())
                        .flatMap(original -> original.resend(keys));
        done.ifPresent(all -> {
            answered.or(events);
            events.stream().forEach(index -> {
                if (all) {
                    batch.answer(index, Outcome.DELIVERED);
                } else {
                    batch.putOff(index, DELAY);
                }
            });
        });
        return done.isPresent();
    }
}
