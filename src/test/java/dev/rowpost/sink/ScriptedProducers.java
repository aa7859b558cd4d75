package dev.rowpost.sink;

import dev.rowpost.batch.ProducerRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** The registry of a {@link ScriptedBatch}'s claim. It has no source, so it lists no producer to fence. */
final class ScriptedProducers implements ProducerRegistry {
    private final List<Runnable> afterClaim = new ArrayList<>();
    private boolean anyRegistered;

    boolean anyRegistered() {
        return anyRegistered;
    }

    void endClaim() {
        afterClaim.forEach(Runnable::run);
    }

    @Override
    public void register(UUID producer) {
        anyRegistered = true;
    }

    @Override
    public boolean lock(UUID producer) {
        return true;
    }

    @Override
    public void retire(UUID producer) {}

    @Override
    public List<UUID> retired() {
        return List.of();
    }

    @Override
    public void remove(List<UUID> producers) {}

    @Override
    public void afterClaim(Runnable action) {
        afterClaim.add(action);
    }
}
