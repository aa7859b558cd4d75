package dev.rowpost.queue;

import java.util.List;

/** The events that a claim is going to read. They are found without a lock, so their size is known before any is in memory. */
public final class FoundEvents {
    /** Those in one segment. */
    record InSegment(String segment, int count, long bytes, String ctids) {}

    private final List<InSegment> segments;
    private final ClaimContext context;

    FoundEvents(List<InSegment> segments, ClaimContext context) {
        this.segments = segments;
        this.context = context;
    }

    public ClaimContext context() {
        return context;
    }

    public int count() {
        return segments.stream().mapToInt(InSegment::count).sum();
    }

    /** The size of the images that will be read. */
    public long bytes() {
        return segments.stream().mapToLong(InSegment::bytes).sum();
    }

    List<InSegment> segments() {
        return segments;
    }
}
