/**
 * The {@code kafka} sink. It publishes one record for each event, in a transaction for each batch, and answers only once
 * that has committed. It creates and changes no topic.
 *
 * <p>A request that timed out, or that a frozen worker has yet to send, could reach a broker after newer events of its
 * keys. So each producer has a transactional id of its own, which the source lists before its first record. A thread
 * registers its producer in {@code beforeClaim}. Before a claim sends anything, it fences the producers whose last claim didn't end cleanly.
 *
 * <p>Read {@code KafkaSink} first, then {@code ProducerPool} and {@code BatchPublisher}. {@code ClientSettings} checks the
 * user's properties.
 */
@NullMarked
package dev.rowpost.sink.kafka;

import org.jspecify.annotations.NullMarked;
