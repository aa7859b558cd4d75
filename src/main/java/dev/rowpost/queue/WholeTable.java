package dev.rowpost.queue;

import dev.rowpost.event.EventDecoder;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jooq.Record;
import org.jspecify.annotations.Nullable;

/** A captured table with no key, which is loaded, compared and repaired in one piece. See {@code R__fn_whole_table.sql}. */
public record WholeTable(QueueStore store, Catalog catalog, int capture) {
    /** The slowest that such work may be before it counts as frozen. */
    private static final long BYTES_A_SECOND = 1 << 20;

    /**
     * Its undelivered events.
     *
     * @param pending those of the waiting ones that aren't parked
     * @param newest the highest id among them
     */
    public record Undelivered(long pending, long waiting, long failed, long newest) {}

    public Undelivered undelivered(long upTo) {
        Record row = read(upTo);
        return new Undelivered(
                row.get("pending", Long.class),
                row.get("waiting", Long.class),
                row.get("failed", Long.class),
                row.get("newest", Long.class));
    }

    /** Whether the target's table of its name may be someone else's. */
    public boolean awaitsAcceptance() {
        return read(0).get("is_new", Boolean.class);
    }

    /** Locks all lanes, for the least time plus as long as the table's size calls for. Empty if the table or the backfill has changed meanwhile. */
    public Optional<Load> begin(@Nullable Long backfill, Duration leastTime) {
        Duration limit = leastTime.plusSeconds(read(0).get("bytes", Long.class) / BYTES_A_SECOND);
        EventDecoder decoder = store.decoder(false, true);
        Load load = store.beginLoad(new Load.Plan(backfill, capture, null, null, true), catalog, decoder, limit);
        Instant end = Instant.now().plus(limit.multipliedBy(5).dividedBy(6));
        boolean isReady = false;
        try {
            isReady = load.lockLanes(() -> Duration.ofMillis(
                            Math.max(1, Duration.between(Instant.now(), end).toMillis())))
                    && load.matchesCatalog();
            return isReady ? Optional.of(load) : Optional.empty();
        } finally {
            if (!isReady) {
                load.close();
            }
        }
    }

    private Record read(long upTo) {
        return store.step("SELECT * FROM rowpost._verify_whole(?, ?)", capture, upTo)
                .get(0);
    }
}
