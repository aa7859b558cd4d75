package dev.rowpost.queue;

/**
 * How much a claim reads.
 *
 * @param rows in all
 * @param rowsPerLane at most {@link #DEPTH}
 * @param bytes after which no further event is read
 * @param eventBytes past which an event comes without its images
 */
public record Limits(int rows, int rowsPerLane, long bytes, long eventBytes) {
    /** No claim reads further into a lane, so this bounds what a dead one may have delivered. */
    public static final int DEPTH = 10_000;
}
