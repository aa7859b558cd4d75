package dev.rowpost.tools.crash;

import java.util.Set;

/** What goes wrong, and how often against the others. A fault that restarts a process is rare, because a start takes seconds of CPU time. */
enum Fault {
    KILL("SIGKILL of a worker", 8),
    FREEZE("SIGSTOP past claim_timeout", 20),
    TERMINATE("terminated connections", 160),
    STALL("stalled connections", 50),
    CRASH_SOURCE("immediate stop of the source", 4),
    CRASH_TARGET("immediate stop of the target", 6),
    SINK_DOWN("webhook down", 25),
    SINK_SLOW("webhook slow", 25),
    SINK_HANGS("webhook accepts, then times out", 25),
    SINK_REFUSES("webhook refuses some keys", 25),
    ROLLING_RESTART("rolling restart", 1),
    KILL_KAFKA("SIGKILL of Kafka", 1),
    FREEZE_KAFKA("SIGSTOP of Kafka", 8),
    KILL_SEARCH("SIGKILL of OpenSearch", 1),
    FREEZE_SEARCH("SIGSTOP of OpenSearch", 8),
    KILL_CLICKHOUSE("SIGKILL of ClickHouse", 3),
    FREEZE_CLICKHOUSE("SIGSTOP of ClickHouse", 8);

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
            case KILL_CLICKHOUSE, FREEZE_CLICKHOUSE -> sinks.contains(AddedSink.CLICKHOUSE);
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
