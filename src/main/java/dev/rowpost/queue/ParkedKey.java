package dev.rowpost.queue;

import java.util.List;

/**
 * A key that has parked events.
 *
 * @param firstId the lowest id among them
 * @param covered whether they only wait for a later event, which makes them needless to a copy
 * @param values the key's texts, sorted; empty if they weren't asked for
 */
public record ParkedKey(long firstId, boolean covered, List<String> values) {}
