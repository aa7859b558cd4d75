package dev.rowpost.tools.bench;

/** One selectable part of the benchmark. {@link Scenarios} lists them all. */
public record Scenario(String name, String description, Body body) {
    /** Sets up, and calls {@link Bench#compare}. */
    @FunctionalInterface
    public interface Body {
        void run(Bench bench) throws Exception;
    }
}
