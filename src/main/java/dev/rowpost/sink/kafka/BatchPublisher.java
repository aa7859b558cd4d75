package dev.rowpost.sink.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Event;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Op;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.batch.Failure;
import dev.rowpost.batch.SourceBatch;
import dev.rowpost.sink.EventBuffer;
import dev.rowpost.sink.Message;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.producer.BufferExhaustedException;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Publishes one batch through one producer, and waits for the acknowledgements. */
final class BatchPublisher {
    /** The time that a broker gets to create a topic on first use. */
    private static final Duration TOPIC_CREATION = Duration.ofSeconds(2);

    private final Producer<byte[], byte[]> producer;
    private final ClientSettings settings;
    private final Topics topics;
    private final Duration timeout;
    private final SourceBatch batch;
    private final Map<String, Failure> refusedTopics = new HashMap<>();
    private final Map<Integer, Failure> failures = new LinkedHashMap<>();
    private final List<Integer> delivered = new ArrayList<>();

    private @Nullable SinkUnavailableException outage;
    private boolean answered;
    private boolean outOfTime;

    private record Sent(int index, ProducerRecord<byte[], byte[]> record, Future<?> receipt) {}

    BatchPublisher(
            Producer<byte[], byte[]> producer,
            ClientSettings settings,
            Topics topics,
            Duration timeout,
            SourceBatch batch) {
        this.producer = producer;
        this.settings = settings;
        this.topics = topics;
        this.timeout = timeout;
        this.batch = batch;
    }

    /** Returns whether the producer is left with nothing to send. */
    boolean run(boolean withTombstones) throws IOException, InterruptedException {
        // A tombstone waits for its delete's acknowledgement: sent together, it could arrive while the delete fails.
        List<Sent> deletes = new ArrayList<>();
        for (Sent sent : sendEvents()) {
            if (!isAcknowledged(sent)) {
                continue;
            }
            if (withTombstones && batch.events().get(sent.index()).op() == Op.DELETE) {
                deletes.add(sent);
            } else {
                recordDelivered(sent);
            }
        }
        for (Sent tombstone : sendTombstones(deletes)) {
            if (isAcknowledged(tombstone)) {
                recordDelivered(tombstone);
            }
        }
        // The successes come last, because they show that the brokers worked while another topic was refused.
        failures.forEach(batch::fail);
        delivered.forEach(index -> batch.answer(index, Outcome.DELIVERED));
        if (outage != null) {
            throw outage;
        }
        return !outOfTime;
    }

    private List<Sent> sendEvents() throws IOException, InterruptedException {
        EventBuffer buffer = new EventBuffer(settings.maxRequestBytes(), "max.request.size in properties");
        List<Event> events = batch.events();
        List<Sent> sent = new ArrayList<>(events.size());
        for (int i = 0; i < events.size() && outage == null && (i == 0 || !batch.shouldWrapUp()); i++) {
            Event event = events.get(i);
            try {
                ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(
                        topics.of(event), Message.key(event).getBytes(UTF_8), buffer.json(event));
                Message.headers(event).forEach((name, value) -> record.headers().add(name, value.getBytes(UTF_8)));
                send(i, record, sent);
            } catch (EventRejectedException e) {
                answer(i, Outcome.rejected(String.valueOf(e.getMessage())));
            }
        }
        return sent;
    }

    private List<Sent> sendTombstones(List<Sent> deletes) throws InterruptedException {
        if (!deletes.isEmpty()) {
            // After a lost claim, a tombstone could follow a newer row of its key, which compaction would then drop.
            batch.confirmClaim();
        }
        List<Sent> sent = new ArrayList<>();
        for (int i = 0; i < deletes.size() && !outOfTime; i++) {
            ProducerRecord<byte[], byte[]> delete = deletes.get(i).record();
            send(
                    deletes.get(i).index(),
                    new ProducerRecord<>(delete.topic(), null, delete.key(), null, delete.headers()),
                    sent);
        }
        return sent;
    }

    /** Waits, in steps of {@code max.block.ms}, until the producer knows the topic and has room for the record. */
    private void send(int index, ProducerRecord<byte[], byte[]> record, List<Sent> sent) throws InterruptedException {
        Failure refusal = refusedTopics.get(record.topic());
        if (refusal != null) {
            failures.put(index, refusal);
            return;
        }
        long start = System.nanoTime();
        while (true) {
            Future<?> receipt;
            try {
                receipt = producer.send(record);
            } catch (KafkaException e) {
                fail(index, record.topic(), Objects.requireNonNullElse(e.getCause(), e));
                return;
            }
            Throwable error = receipt.isDone() ? error(receipt) : null;
            if (error == null) {
                topics.recordFound(record.topic());
                sent.add(new Sent(index, record, receipt));
                return;
            }
            if (!(error instanceof org.apache.kafka.common.errors.TimeoutException)) {
                fail(index, record.topic(), error);
                return;
            }
            if (error.getCause() instanceof UnknownTopicOrPartitionException
                    && (topics.wasMissing(record.topic()) || System.nanoTime() - start > TOPIC_CREATION.toNanos())) {
                topics.recordMissing(record.topic());
                refuse(index, record.topic(), "it has no topic " + record.topic() + "; create it, or change topic");
                return;
            }
            if (System.nanoTime() - start > timeout.toNanos()
                    || batch.timeLeft().toMillis() <= ClientSettings.BLOCK_MILLIS) {
                report(settings.outage(
                        error instanceof BufferExhaustedException
                                ? "it acknowledges nothing"
                                : "no broker answers, or the topic " + record.topic() + " doesn't exist"));
                // Tombstones for what is already acknowledged may still go out, unless this was one.
                outOfTime |= record.value() == null;
                return;
            }
        }
    }

    /** After one wait has timed out, the other records are checked without waiting. */
    private boolean isAcknowledged(Sent sent) throws InterruptedException {
        try {
            if (sent.receipt().isDone()) {
                sent.receipt().get();
            } else if (outOfTime) {
                return false;
            } else {
                sent.receipt().get(Math.min(timeout.toNanos(), batch.timeLeft().toNanos()), TimeUnit.NANOSECONDS);
            }
            return true;
        } catch (ExecutionException e) {
            fail(sent.index(), sent.record().topic(), Objects.requireNonNullElse(e.getCause(), e));
        } catch (TimeoutException e) {
            outOfTime = true;
            boolean merelySlow = answered && batch.timeLeft().toMillis() <= 1;
            if (!merelySlow) {
                report(settings.outage("a record for " + sent.record().topic() + " wasn't acknowledged in time; "
                        + "the partition's leader is down, or too few replicas are in sync"));
            }
        }
        return false;
    }

    private void fail(int index, String topic, Throwable error) {
        if (error instanceof RecordTooLargeException || error instanceof RecordBatchTooLargeException) {
            answer(
                    index,
                    Outcome.rejected("the record is too large for Kafka; raise the topic's max.message.bytes and "
                            + "max.request.size in properties, then requeue it: " + error.getMessage()));
        } else if (error instanceof InvalidRecordException) {
            answer(index, Outcome.rejected("Kafka refused the record: " + error.getMessage()));
        } else if (error instanceof TopicAuthorizationException || error instanceof InvalidTopicException) {
            refuse(
                    index,
                    topic,
                    "it refuses writes to the topic " + topic + " ("
                            + error.getClass().getSimpleName() + ")");
        } else {
            report(settings.outage(error));
        }
    }

    /** Fails this event, and the batch's later ones for its topic. Other topics may work. */
    private void refuse(int index, String topic, String reason) {
        failures.put(index, refusedTopics.computeIfAbsent(topic, name -> settings.refusal(reason)));
    }

    private void recordDelivered(Sent sent) {
        answered = true;
        delivered.add(sent.index());
    }

    private void answer(int index, Outcome outcome) {
        answered = true;
        batch.answer(index, outcome);
    }

    private void report(SinkUnavailableException problem) {
        if (outage == null) {
            outage = problem;
        }
    }

    private static @Nullable Throwable error(Future<?> done) throws InterruptedException {
        try {
            done.get();
            return null;
        } catch (ExecutionException e) {
            return e.getCause();
        }
    }
}
