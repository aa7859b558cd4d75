/**
 * The {@code rabbitmq} sink. It publishes persistent, mandatory messages over AMQP 0-9-1, and answers for each after its
 * publisher confirm. It declares no exchange, queue or binding.
 *
 * <p>Read {@code RabbitSink} first, then {@code RabbitConnection}.
 */
@NullMarked
package dev.rowpost.sink.rabbitmq;

import org.jspecify.annotations.NullMarked;
