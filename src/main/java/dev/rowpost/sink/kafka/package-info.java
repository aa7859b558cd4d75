/**
 * The {@code kafka} sink. It publishes one record for each event, and answers only once the brokers have acknowledged
 * it. It creates and changes no topic.
 *
 * <p>Read {@code KafkaSink} first, then {@code BatchPublisher}. {@code ClientSettings} checks the user's properties.
 */
@NullMarked
package dev.rowpost.sink.kafka;

import org.jspecify.annotations.NullMarked;
