package dev.rowpost.api;

/**
 * A line of {@code doctor}'s output about a sink's destination. It has no secret.
 *
 * @param severity {@code warning} or {@code notice}
 * @param problem what is wrong
 * @param fix what to do about it
 */
public record Advice(String severity, String problem, String fix) {
    /** Something to mend, which makes {@code doctor} exit with 1. */
    public static Advice warning(String problem, String fix) {
        return new Advice("warning", problem, fix);
    }

    /** Something that may be intended, or that the sink can't find out. */
    public static Advice notice(String problem, String fix) {
        return new Advice("notice", problem, fix);
    }
}
