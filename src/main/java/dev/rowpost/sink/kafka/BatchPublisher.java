package dev.rowpost.sink.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Event;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Failure;
import dev.rowpost.api.Op;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.sink.EventBuffer;
import dev.rowpost.sink.Message;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Publishes one batch in one transaction. Consumers see even aborted records by default, so a record is sent only after
 * the one before it in its key has been acknowledged.
 */
final class BatchPublisher {
    /** The time that a broker gets to create a topic on first use. */
    private static final Duration TOPIC_CREATION = Duration.ofSeconds(2);

    private final TransactionalProducer producer;
    private final ClientSettings settings;
    private final Topics topics;
    private final boolean withTombstones;
    private final TimeLimit limit;
    private final Batch batch;
    private final EventBuffer buffer;
    private final Set<String> foundTopics = new HashSet<>();
    private final Map<String, Failure> refusedTopics = new HashMap<>();

    // What the current transaction has done, by position in the batch.
    private final Map<Integer, Failure> failures = new LinkedHashMap<>();
    private final List<Integer> sent = new ArrayList<>();

    BatchPublisher(
            TransactionalProducer producer,
            ClientSettings settings,
            Topics topics,
            boolean withTombstones,
            TimeLimit limit,
            Batch batch) {
        this.producer = producer;
        this.settings = settings;
        this.topics = topics;
        this.withTombstones = withTombstones;
        this.limit = limit;
        this.batch = batch;
        buffer = new EventBuffer(settings.maxRequestBytes(), "max.request.size in properties");
    }

    void run() throws IOException, InterruptedException {
        try {
            publish();
        } catch (KafkaException e) {
            recover(TransactionErrors.of(e, producer.furtherErrors()));
            return;
        } catch (SinkUnavailableException e) {
            throw e;
        } catch (IOException | RuntimeException | Error e) {
            // The worker may go on with parts of the batch, to find an event that causes this.
            try {
                producer.abort(limit);
            } catch (KafkaException notAborted) {
                e.addSuppressed(notAborted);
            }
            throw e;
        }
        // The successes come last, because they show that the brokers worked while another topic was refused.
        failures.forEach(batch::fail);
        sent.forEach(index -> batch.answer(index, Outcome.DELIVERED));
    }

    private void publish() throws IOException, InterruptedException {
        failures.clear();
        sent.clear();
        producer.begin();
        Set<Long> stoppedKeys = new HashSet<>();
        for (List<Integer> round : rounds()) {
            List<ProducerRecord<byte[], byte[]>> tombstones = new ArrayList<>();
            for (int index : round) {
                if (index > 0 && batch.shouldWrapUp()) {
                    stoppedKeys.add(batch.keyHash(index));
                } else if (!stoppedKeys.contains(batch.keyHash(index)) && !send(index, tombstones)) {
                    stoppedKeys.add(batch.keyHash(index));
                }
            }
            producer.awaitAcknowledgements(limit);
            for (ProducerRecord<byte[], byte[]> tombstone : tombstones) {
                producer.send(tombstone, limit);
            }
            producer.awaitAcknowledgements(limit);
        }
        // So every committed record was appended while its claim was held, even if the source has lost its list of
        // producers, as in a failover.
        batch.confirmClaim();
        producer.commit(limit);
    }

    /** The positions of each key's first event, then those of each key's second, and so on. */
    private List<List<Integer>> rounds() {
        List<List<Integer>> rounds = new ArrayList<>();
        Map<Long, Integer> counts = new HashMap<>(batch.events().size() * 2);
        for (int index = 0; index < batch.events().size(); index++) {
            int round = counts.merge(batch.keyHash(index), 1, Integer::sum) - 1;
            if (round == rounds.size()) {
                rounds.add(new ArrayList<>());
            }
            rounds.get(round).add(index);
        }
        return rounds;
    }

    /** Returns whether the event's record is on its way. A delete adds its tombstone to the list. */
    private boolean send(int index, List<ProducerRecord<byte[], byte[]>> tombstones)
            throws IOException, InterruptedException {
        Event event = batch.events().get(index);
        ProducerRecord<byte[], byte[]> record;
        try {
            record = new ProducerRecord<>(topics.of(event), Message.key(event).getBytes(UTF_8), buffer.json(event));
        } catch (EventRejectedException e) {
            failures.put(index, e.failure());
            return false;
        }
        Message.headers(event).forEach((name, value) -> record.headers().add(name, value.getBytes(UTF_8)));
        if (!refusedTopics.containsKey(record.topic()) && !foundTopics.contains(record.topic())) {
            findTopic(record.topic());
        }
        Failure refusal = refusedTopics.get(record.topic());
        if (refusal != null) {
            failures.put(index, refusal);
            return false;
        }
        producer.send(record, limit);
        sent.add(index);
        if (withTombstones && event.op() == Op.DELETE) {
            tombstones.add(new ProducerRecord<>(record.topic(), null, record.key(), null, record.headers()));
        }
        return true;
    }

    private void findTopic(String topic) {
        long start = System.nanoTime();
        Predicate<TimeoutException> isMissing = error -> error.getCause() instanceof UnknownTopicOrPartitionException
                && (topics.wasMissing(topic) || System.nanoTime() - start > TOPIC_CREATION.toNanos());
        try {
            limit.await(() -> producer.findTopic(topic), isMissing);
            topics.recordFound(topic);
            foundTopics.add(topic);
        } catch (TopicAuthorizationException | InvalidTopicException e) {
            refuse(topic, e);
        } catch (TimeoutException e) {
            if (!isMissing.test(e)) {
                throw settings.outage("no broker answers, or " + nameInLog(topic) + " doesn't exist");
            }
            topics.recordMissing(topic);
            refusedTopics.put(
                    topic,
                    settings.refusal(
                            "a write to " + nameInLog(topic) + ", which doesn't exist",
                            "Create it, or change topic",
                            "it has no topic " + topic + "; create it, or change topic"));
        }
    }

    /** Fails the batch's events for this topic. Other topics may work. */
    private void refuse(String topic, KafkaException error) {
        String type = " (" + error.getClass().getSimpleName() + ")";
        refusedTopics.put(
                topic,
                settings.refusal(
                        "a refused write to " + nameInLog(topic) + type,
                        error instanceof InvalidTopicException
                                ? "Change the topic's name"
                                : "Grant the right to write to it",
                        "it refuses writes to the topic " + topic + type));
    }

    /** A route is row data. */
    private String nameInLog(String topic) {
        return topics.isRouted() ? "a route's topic" : "the topic " + topic;
    }

    private void recover(TransactionErrors errors) throws IOException, InterruptedException {
        Optional<EventRejectedException> rejection = errors.rejection();
        Optional<TopicAuthorizationException> denial = errors.find(TopicAuthorizationException.class)
                .filter(error -> !refusedTopics.keySet().containsAll(error.unauthorizedTopics()));
        if (errors.find(InvalidTimestampException.class).isPresent()) {
            abort();
            throw settings.outage(
                    "it refuses the records' timestamps",
                    "Check the clocks of this machine and the brokers,"
                            + " and the topic's message.timestamp.before.max.ms and message.timestamp.after.max.ms");
        } else if (rejection.isPresent()) {
            // The worker halves the batch until the event is alone. Only then does the client tell a bad timestamp,
            // which is no event's fault, from an invalid record.
            abort();
            throw rejection.get();
        } else if (denial.isPresent()) {
            abort();
            denial.get().unauthorizedTopics().forEach(topic -> refuse(topic, denial.get()));
            run();
        } else if (errors.find(TimeoutException.class).isEmpty()) {
            throw settings.outage(errors.errors().get(0));
        } else if (!producer.anyAcknowledged() || !limit.isAtDeadline()) {
            throw settings.outage("a record or its commit wasn't acknowledged in time; "
                    + "the partition's leader is down, or too few replicas are in sync");
        }
        // Otherwise the brokers work, and the batch was too large for its time. The worker's next one is smaller.
    }

    private void abort() {
        try {
            producer.abort(limit);
        } catch (KafkaException e) {
            throw settings.outage(e);
        }
    }
}
