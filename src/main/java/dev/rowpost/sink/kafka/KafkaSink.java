package dev.rowpost.sink.kafka;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Event;
import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SourceDatabase;
import dev.rowpost.api.Table;
import dev.rowpost.sink.TimeoutOption;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;

/** Publishes each batch in a Kafka transaction, through a producer that a later claim can fence. */
final class KafkaSink implements Sink {
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(8);

    private final ClientSettings settings;
    private final Topics topics;
    private final boolean tombstones;
    private final TimeoutOption timeout;
    private final ProducerPool producers;

    KafkaSink(Options options) {
        settings = new ClientSettings(options);
        topics = new Topics(options);
        tombstones = options.flag("tombstones").orElse(true);
        timeout = TimeoutOption.read(options, DEFAULT_TIMEOUT);
        producers = new ProducerPool(settings);
    }

    /** A commit takes far longer than an acknowledgement, so a key's events share a batch, and thus a transaction. */
    @Override
    public Kind kind() {
        return Kind.LOG;
    }

    @Override
    public Duration timeout() {
        return timeout.givenOrZero();
    }

    @Override
    public void check(List<Table> tables) {
        Admin admin = settings.open(Admin::create);
        try {
            TopicCheck.run(admin, settings, topics.of(tables), timeout.limit());
            // No producer has this id. Fencing it takes the same right and the same coordinator as a transaction does.
            new Fence(admin, settings, settings.transactionalId("check"), timeout.limit()).await();
        } finally {
            admin.close(Duration.ZERO);
        }
    }

    @Override
    public boolean isRouted() {
        return topics.isRouted();
    }

    @Override
    public Optional<String> destination(Event event) {
        return Optional.of(topics.of(event));
    }

    @Override
    public Reservation beforeClaim(SourceDatabase source) {
        return producers.reserve(source, timeout.limit());
    }

    @Override
    public void deliver(Batch batch) throws IOException, InterruptedException {
        TimeLimit limit = new TimeLimit(timeout.limit(), batch::timeLeft);
        TransactionalProducer producer = producers.lock(batch, limit).orElse(null);
        if (producer == null) {
            return;
        }
        try {
            new BatchPublisher(producer, settings, topics, tombstones, limit, batch).run();
        } finally {
            if (producer.isInTransaction()) {
                batch.askSource(new ProducerRegistry(batch.events().get(0).queue()).retire(producer.id()));
            }
        }
    }

    @Override
    public void close() {
        producers.close();
    }
}
