package dev.rowpost.worker.delivery;

import dev.rowpost.batch.ProducerRegistry;
import dev.rowpost.queue.Claim;
import java.util.List;
import java.util.UUID;

/** The registry in a claim's transaction. The calls of one claim get equal instances. */
record ClaimProducers(Claim claim) implements ProducerRegistry {
    @Override
    public void register(UUID producer) {
        claim.call(Object.class, "SELECT rowpost._register_producer(?, ?::uuid)", producer);
        claim.requestAnother();
    }

    @Override
    public boolean lock(UUID producer) {
        return claim.call(Boolean.class, "SELECT rowpost._lock_producer(?, ?::uuid)", producer)
                .get(0);
    }

    @Override
    public void retire(UUID producer) {
        claim.call(Object.class, "SELECT rowpost._retire_producer(?, ?::uuid)", producer);
    }

    @Override
    public List<UUID> retired() {
        return claim.call(UUID.class, "SELECT rowpost._retired_producers(?)");
    }

    @Override
    public void remove(List<UUID> producers) {
        claim.call(Object.class, "SELECT rowpost._remove_producers(?, ?::uuid[])", (Object)
                producers.toArray(UUID[]::new));
    }

    @Override
    public void afterClaim(Runnable action) {
        claim.afterEnd(ending -> action.run());
    }
}
