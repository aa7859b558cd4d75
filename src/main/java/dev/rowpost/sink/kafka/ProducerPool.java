package dev.rowpost.sink.kafka;

import dev.rowpost.api.Batch;
import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.api.SourceDatabase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.apache.kafka.clients.admin.Admin;

/** Gives each claim a producer of its own, once no producer of an earlier claim can write any more. */
final class ProducerPool implements AutoCloseable {
    /** The producer of one claim. */
    private static final class Reserved {
        final TransactionalProducer producer;
        boolean isLocked;

        Reserved(TransactionalProducer producer) {
            this.producer = producer;
        }
    }

    private final ClientSettings settings;
    private final Deque<TransactionalProducer> idle = new ConcurrentLinkedDeque<>();

    @SuppressWarnings("ThreadLocalUsage") // One for each sink, and a value lasts for one claim.
    private final ThreadLocal<Reserved> reserved = new ThreadLocal<>();

    private volatile boolean closed;

    ProducerPool(ClientSettings settings) {
        this.settings = settings;
    }

    /** Sets a registered producer aside for this thread's next claim. */
    Sink.Reservation reserve(SourceDatabase source, Duration timeout) {
        TransactionalProducer producer = takeIdle(source).orElseGet(() -> register(source, timeout));
        reserved.set(new Reserved(producer));
        return () -> {
            reserved.remove();
            giveBack(producer);
        };
    }

    /** Returns none if the claim's producer has just been retired, or an earlier batch has left its transaction open. */
    Optional<TransactionalProducer> lock(Batch batch, TimeLimit limit) {
        Reserved claim = Objects.requireNonNull(reserved.get(), "beforeClaim must be called before deliver");
        if (!claim.isLocked) {
            ProducerRegistry registry =
                    new ProducerRegistry(batch.events().get(0).queue());
            fenceRetired(batch, registry, limit);
            claim.isLocked = batch.askSource(registry.lock(claim.producer.id()));
        }
        return Optional.of(claim.producer).filter(producer -> claim.isLocked && !producer.isInTransaction());
    }

    private TransactionalProducer register(SourceDatabase source, Duration timeout) {
        TransactionalProducer fresh;
        try {
            fresh = TransactionalProducer.open(settings, TimeLimit.withoutDeadline(timeout));
        } catch (ConfigurationException e) {
            // A key store can vanish after the check.
            throw new SinkUnavailableException(String.valueOf(e.getMessage()));
        }
        try {
            source.transact(new ProducerRegistry(source.queue()).register(fresh.id()));
            return fresh;
        } catch (RuntimeException e) {
            fresh.close();
            throw e;
        }
    }

    private void fenceRetired(Batch batch, ProducerRegistry registry, TimeLimit limit) {
        List<UUID> retired = batch.askSource(registry.retired());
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
            batch.askSource(registry.remove(fenced));
        }
    }

    /** Closes those that are retired, so that no claim is spent on finding that out. */
    private Optional<TransactionalProducer> takeIdle(SourceDatabase source) {
        for (TransactionalProducer producer = idle.poll(); producer != null; producer = idle.poll()) {
            boolean locked = false;
            try {
                locked = source.transact(new ProducerRegistry(source.queue()).lock(producer.id()));
            } finally {
                if (!locked) {
                    producer.close();
                }
            }
            if (locked) {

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
