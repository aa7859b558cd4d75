package dev.rowpost.tools.bench;

/** One side of a comparison. */
public record Contestant(String name, Trial trial) {
    /** Runs once. It throws unless every event arrived, and only then records its figures. */
    @FunctionalInterface
    public interface Trial {
        void run(Round round) throws Exception;
    }
}
