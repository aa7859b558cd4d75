package dev.rowpost.sink.kafka;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.errors.TimeoutException;

/** Kafka's producer under a transactional id that no other has, with limits on its waits. One thread uses it at a time. */
final class TransactionalProducer implements AutoCloseable {
    /** More than a record needs beside its value, unless its key or headers are unusually long. */
    private static final int RECORD_OVERHEAD = 4096;

    private final UUID id = UUID.randomUUID();
    private final Producer<byte[], byte[]> producer;
    private final Metric freeBuffer;
    private final int batchBytes;
    private final Deque<Future<?>> receipts = new ArrayDeque<>();
    private boolean inTransaction;
    private boolean anyAcknowledged;

    /** At least this much of the buffer is free. Reading the metric takes locks, so it isn't read for each record. */
    private long freeBytes;

    private TransactionalProducer(ClientSettings settings) {
        producer = settings.open(values -> {
            values.put("transactional.id", settings.transactionalId(id.toString()));
            return new KafkaProducer<>(values);
        });
        freeBuffer = producer.metrics().values().stream()
                .filter(metric -> metric.metricName().name().equals("buffer-available-bytes"))
                .findAny()
                .orElseThrow();
        batchBytes = settings.batchBytes();
    }

    static TransactionalProducer open(ClientSettings settings, TimeLimit limit) {
        TransactionalProducer opened = new TransactionalProducer(settings);
        try {
            limit.await(opened.producer::initTransactions);
            return opened;
        } catch (KafkaException e) {
            opened.close();
            throw e instanceof TimeoutException ? settings.noCoordinator() : settings.outage(e);
        }
    }

    UUID id() {
        return id;
    }

    /** Whether a transaction has begun, and the brokers haven't confirmed its end. Its records may then still arrive. */
    boolean isInTransaction() {
        return inTransaction;
    }

    /** Whether the brokers have acknowledged a record of the last transaction. */
    boolean anyAcknowledged() {
        return anyAcknowledged;
    }

    void begin() {
        inTransaction = true;
        anyAcknowledged = false;
        receipts.clear();
        producer.beginTransaction();
    }

    /** Fetches a topic's metadata. If a send had to, a missing topic would fail the whole transaction. */
    void findTopic(String topic) {
        producer.partitionsFor(topic);
    }

    /** Waits for room first, because a send that finds the buffer full would fail the whole transaction too. */
    void send(ProducerRecord<byte[], byte[]> record, TimeLimit limit) throws InterruptedException {
        long needed = Math.max(batchBytes, RECORD_OVERHEAD + (record.value() == null ? 0L : record.value().length));
        while (freeBytes < needed) {
            freeBytes = ((Number) freeBuffer.metricValue()).longValue();
            if (freeBytes >= needed || receipts.isEmpty()) {
                break;
            }
            awaitOldest(limit);
        }
        freeBytes -= needed;
        receipts.add(producer.send(record));
    }

    void awaitAcknowledgements(TimeLimit limit) throws InterruptedException {
        while (!receipts.isEmpty()) {
            awaitOldest(limit);
        }
    }

    private void awaitOldest(TimeLimit limit) throws InterruptedException {
        Future<?> receipt = receipts.remove();
        try {
            receipt.get(receipt.isDone() ? 0 : limit.forOneWait().toNanos(), TimeUnit.NANOSECONDS);
            anyAcknowledged = true;
        } catch (ExecutionException e) {
            throw new KafkaException(e.getCause());
        } catch (java.util.concurrent.TimeoutException e) {
            throw new TimeoutException(e);
        }
    }

    /** The errors of the records that have failed, and that nothing has waited for yet. */
    List<Throwable> furtherErrors() throws InterruptedException {
        List<Throwable> errors = new ArrayList<>();
        for (Future<?> receipt : receipts) {
            try {
                if (receipt.isDone()) {
                    receipt.get();
                }
            } catch (ExecutionException e) {
                errors.add(Objects.requireNonNullElse(e.getCause(), e));
            }
        }
        return errors;
    }

    void commit(TimeLimit limit) {
        limit.await(producer::commitTransaction);
        inTransaction = false;
    }

    void abort(TimeLimit limit) {
        limit.await(producer::abortTransaction);
        inTransaction = false;
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }
}
