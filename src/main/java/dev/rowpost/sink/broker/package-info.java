/**
 * What the {@code rabbitmq}, {@code nats} and {@code redis} sinks share. Each sends a window of messages over one
 * connection without waiting, and then reads the broker's answers. A batch has one event of a key, so a refusal in
 * mid-window can't reorder a key. No client reconnects or resends by itself: a connection that has left a message
 * unanswered is cut, and the worker sends the event again.
 *
 * <p>Read {@code BrokerSink} first, then {@code Window} and {@code Connections}. {@code Connector} chooses an
 * address, and sets up TLS by {@code BrokerTls}.
 */
@NullMarked
package dev.rowpost.sink.broker;

import org.jspecify.annotations.NullMarked;
