package dev.rowpost.queue;

import java.time.Duration;
import java.util.List;

/**
 * What one request has found.
 *
 * @param states in the order in which the queues were given
 * @param serverTime how long the server took, without the network's delay
 */
public record PollResult(List<QueueState> states, Duration serverTime) {}
