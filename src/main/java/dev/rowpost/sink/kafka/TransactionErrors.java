package dev.rowpost.sink.kafka;

import dev.rowpost.api.EventRejectedException;
import dev.rowpost.sink.Failures;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;

/**
 * Why a transaction failed. After one record's error, the client fails other records with the same error or with one
 * that wraps it. So the errors tell what went wrong, but not for which record.
 */
record TransactionErrors(List<Throwable> errors) {
    static TransactionErrors of(Throwable first, List<Throwable> further) {
        return new TransactionErrors(Stream.concat(Stream.of(first), further.stream())
                .flatMap(error -> Stream.iterate(error, Objects::nonNull, Throwable::getCause))
                .toList());
    }

    <T extends Throwable> Optional<T> find(Class<T> type) {
        return errors.stream().filter(type::isInstance).map(type::cast).findFirst();
    }

    /** The failure of an event that Kafka refuses, if the errors show that there is one. */
    Optional<EventRejectedException> rejection() {
        return errors.stream()
                .filter(error ->
                        error instanceof RecordTooLargeException || error instanceof RecordBatchTooLargeException)
                .findFirst()
                .map(error ->
                        Failures.tooLarge("the record is too large for Kafka; raise the topic's max.message.bytes and "
                                + "max.request.size in properties, then requeue it: " + error.getMessage()))
                .or(() -> find(InvalidRecordException.class)
                        .map(error -> Failures.rejected(
                                "a record that Kafka finds invalid",
                                "Read Kafka's reason, and change the topic or the transform",
                                "Kafka refused the record: " + error.getMessage())));
    }
}
