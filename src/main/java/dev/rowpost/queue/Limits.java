package dev.rowpost.queue;

import java.util.List;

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

    /**
     * How far a claim reads into a lane after no death on it, one, and so on. Past these it takes one event. Each step
     * leaves about a thirtieth, so an innocent lane is soon through.
     */
    public static final List<Integer> DEPTH_BY_DEATHS = List.of(DEPTH, DEPTH, 1000, 30);
}
