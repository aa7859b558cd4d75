package dev.rowpost.sink.kafka;

import dev.rowpost.api.Batch;
import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Event;
import dev.rowpost.api.Options;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.api.Table;
import dev.rowpost.batch.MessageSink;
import dev.rowpost.batch.SourceBatch;
import java.io.IOException;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;

/**
 * Gives each call a producer of its own, and throws that producer away unless every record was acknowledged or refused.
 * One that was kept would go on resending after the claim has ended, and could put a tombstone behind a newer row of
 * its key.
 */
final class KafkaSink implements MessageSink {
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(8);

    private final ClientSettings settings;
    private final Topics topics;
    private final boolean tombstones;
    private final Optional<Duration> timeout;
    private final Deque<Producer<byte[], byte[]>> idle = new ConcurrentLinkedDeque<>();

    KafkaSink(Options options) {
        settings = new ClientSettings(options);
        topics = new Topics(options);
        tombstones = options.flag("tombstones").orElse(true);
        timeout = options.duration("timeout");
    }

    @Override
    public Kind kind() {
        return Kind.STREAM;
    }

    @Override
    public Duration timeout() {
        return timeout.orElse(Duration.ZERO);
    }

    @Override
    public void check(List<Table> tables) {
        TopicCheck.run(settings, topics.of(tables), timeout.orElse(DEFAULT_TIMEOUT));
    }

    @Override
    public boolean isRouted() {
        return topics.isRouted();
    }

    @Override
    public String destination(Event event) {
        return topics.of(event);
    }

    @Override
    public void deliver(Batch batch) throws IOException, InterruptedException {
        Producer<byte[], byte[]> producer = borrow();
        boolean settled = false;
        try {
            settled = new BatchPublisher(
                            producer, settings, topics, timeout.orElse(DEFAULT_TIMEOUT), (SourceBatch) batch)
                    .run(tombstones);
        } finally {
            if (settled) {
                idle.push(producer);
            } else {
                producer.close(Duration.ZERO);
            }
        }
    }

    private Producer<byte[], byte[]> borrow() {
        Producer<byte[], byte[]> producer = idle.poll();
        try {
            return producer != null ? producer : settings.open(KafkaProducer::new);
        } catch (ConfigurationException e) {
            // A key store can vanish after the check, and that isn't an event's fault.
            throw new SinkUnavailableException(String.valueOf(e.getMessage()));
        }
    }

    @Override
    public void close() {
        for (Producer<byte[], byte[]> producer = idle.poll(); producer != null; producer = idle.poll()) {
            producer.close(Duration.ZERO);
        }
    }
}
