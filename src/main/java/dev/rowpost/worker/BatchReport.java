package dev.rowpost.worker;

import java.time.Duration;

/**
 * What one committed claim did.
 *
 * @param delivered events marked as processed
 * @param retried events that wait for another attempt
 * @param failed events that wait for an operator
 * @param held events that wait behind those
 * @param took from the claim to its commit
 * @param oldestLatency from the capture of the first event to the commit, by two machines' clocks
 */
public record BatchReport(int delivered, int retried, int failed, int held, Duration took, Duration oldestLatency) {}
