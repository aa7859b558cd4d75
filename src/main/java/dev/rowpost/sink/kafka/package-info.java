/**
 * The {@code kafka} sink: one record an event, answered only once the brokers have acknowledged it. It creates and
 * changes no topic.
 */
@NullMarked
package dev.rowpost.sink.kafka;

import org.jspecify.annotations.NullMarked;
