package dev.rowpost.tools.crash;

/** What goes wrong, and how often against the others. */
enum Fault {
    KILL("SIGKILL of a worker", 4),
    FREEZE("SIGSTOP past claim_timeout", 6),
    TERMINATE("terminated connections", 42),
    STALL("stalled connections", 14),
    CRASH_SOURCE("immediate stop of the source", 2),
    CRASH_TARGET("immediate stop of the target", 3),
    SINK_DOWN("webhook down", 7),
    SINK_SLOW("webhook slow", 7),
    SINK_HANGS("webhook accepts, then times out", 7),
    SINK_REFUSES("webhook refuses some keys", 7),
    ROLLING_RESTART("rolling restart", 1);

    private final String words;
    private final int weight;

    Fault(String words, int weight) {
        this.words = words;
        this.weight = weight;
    }

    String words() {
        return words;
    }

    int weight() {
        return weight;
    }
}
