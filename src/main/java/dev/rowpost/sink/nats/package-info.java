/**
 * The {@code nats} sink. It publishes to JetStream, and answers for each message after a stream has acknowledged it. It
 * creates no stream.
 *
 * <p>Read {@code NatsSink} first, then {@code NatsConnection}. {@code StreamAdvice} is for {@code doctor}.
 */
@NullMarked
package dev.rowpost.sink.nats;

import org.jspecify.annotations.NullMarked;
