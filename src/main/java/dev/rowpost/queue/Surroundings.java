package dev.rowpost.queue;

import java.util.Map;

/**
 * What holds for a claim's events, read after them.
 *
 * @param paused whether an operator has stopped delivery
 * @param outage whether some worker has noted an outage
 * @param historySlot where marked events go, or 0 if the queue keeps none
 * @param anyParked whether any of the claim's lanes has a parked event
 * @param whole whether the claim has read every segment that can hold events
 * @param fingerprints of the events' tables, by capture id
 */
public record Surroundings(
        boolean paused,
        boolean outage,
        short historySlot,
        boolean anyParked,
        boolean whole,
        Map<Integer, Long> fingerprints) {

    /** Whether no DDL has touched the events' tables since this catalog was read. */
    public boolean fit(Catalog catalog) {
        return catalog.fingerprints().entrySet().containsAll(fingerprints.entrySet());
    }
}
