package dev.rowpost.sink.kafka;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.batch.ProducerRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.apache.kafka.clients.admin.Admin;

/** Gives each claim a producer of its own, once no producer of an earlier claim can write any more. */
final class ProducerPool implements AutoCloseable {
    private final ClientSettings settings;
    private final Deque<TransactionalProducer> idle = new ConcurrentLinkedDeque<>();
    private final Map<ProducerRegistry, Optional<TransactionalProducer>> byClaim = new ConcurrentHashMap<>();
    private volatile boolean closed;

    ProducerPool(ClientSettings settings) {
        this.settings = settings;
    }

    /** Returns none if the claim had to register a new producer, or has left its producer's transaction open. */
    Optional<TransactionalProducer> forClaim(ProducerRegistry claim, TimeLimit limit) {
        if (!byClaim.containsKey(claim)) {
            try {
                fenceRetired(claim, limit);
                Optional<TransactionalProducer> producer = lockIdle(claim);
                if (producer.isEmpty()) {
                    TransactionalProducer fresh = TransactionalProducer.open(settings, limit);
                    claim.afterClaim(() -> giveBack(fresh));
                    claim.register(fresh.id());
                }
                byClaim.put(claim, producer);
                claim.afterClaim(() -> byClaim.remove(claim));
            } catch (ConfigurationException e) {
                // A key store can vanish after the check, and that isn't an event's fault.
                throw new SinkUnavailableException(String.valueOf(e.getMessage()));
            }
        }
        return byClaim.getOrDefault(claim, Optional.empty()).filter(producer -> !producer.isInTransaction());
    }

    private void fenceRetired(ProducerRegistry claim, TimeLimit limit) {
        List<UUID> retired = claim.retired();
        if (retired.isEmpty()) {
            return;
        }
        Admin admin = settings.open(Admin::create);
        List<UUID> fenced = new ArrayList<>();
        try {
            List<Fence> fences = retired.stream()
                    .map(id -> new Fence(admin, settings, settings.transactionalId(id.toString()), limit.forOneWait()))
                    .toList();
            for (int i = 0; i < fences.size(); i++) {
                fences.get(i).await();
                fenced.add(retired.get(i));
            }
        } finally {
            admin.close(Duration.ZERO);
            // Also after a timeout, so that the next claim has fewer left.
            claim.remove(fenced);
        }
    }

    private Optional<TransactionalProducer> lockIdle(ProducerRegistry claim) {
        for (TransactionalProducer next = idle.poll(); next != null; next = idle.poll()) {
            TransactionalProducer producer = next;
            boolean locked = false;
            try {
                locked = claim.lock(producer.id());
            } finally {
                if (!locked) {
                    producer.close();
                }
            }
            if (locked) {
                claim.afterClaim(() -> giveBack(producer));
                return Optional.of(producer);
            }
        }
        return Optional.empty();
    }

    private void giveBack(TransactionalProducer producer) {
        if (producer.isInTransaction()) {
            producer.close();
        } else {
            idle.push(producer);
        }
        if (closed) {
            close();
        }
    }

    /** A producer that is in use closes when its claim ends. */
    @Override
    public void close() {
        closed = true;
        for (TransactionalProducer producer = idle.poll(); producer != null; producer = idle.poll()) {
            producer.close();
        }
    }
}
