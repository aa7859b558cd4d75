package dev.rowpost.tools.crash;

import java.util.Set;

/** What goes wrong, and how often against the others. A fault that restarts a process is rare, because a start takes seconds of CPU time. */
enum Fault {
    KILL("SIGKILL of a worker", 5),
    FREEZE("SIGSTOP past claim_timeout", 12),
    TERMINATE("terminated connections", 84),
    STALL("stalled connections", 28),
    CRASH_SOURCE("immediate stop of the source", 3),
    CRASH_TARGET("immediate stop of the target", 4),
    SINK_DOWN("webhook down", 14),
    SINK_SLOW("webhook slow", 14),
    SINK_HANGS("webhook accepts, then times out", 14),
    SINK_REFUSES("webhook refuses some keys", 14),
    ROLLING_RESTART("rolling restart", 1),
    KILL_KAFKA("SIGKILL of Kafka", 1),
    FREEZE_KAFKA("SIGSTOP of Kafka", 5),
    KILL_SEARCH("SIGKILL of OpenSearch", 1),
    FREEZE_SEARCH("SIGSTOP of OpenSearch", 5);

    private final String words;
    private final int weight;

    Fault(String words, int weight) {
        this.words = words;
        this.weight = weight;
    }

    /** Whether a run with these sinks has its victim. */
    boolean fits(Set<AddedSink> sinks) {
        return switch (this) {
            case KILL_KAFKA, FREEZE_KAFKA -> sinks.contains(AddedSink.KAFKA);
            case KILL_SEARCH, FREEZE_SEARCH -> sinks.contains(AddedSink.OPENSEARCH);
            default -> true;
        };
    }

    String words() {
        return words;
    }

    int weight() {
        return weight;
    }
}
