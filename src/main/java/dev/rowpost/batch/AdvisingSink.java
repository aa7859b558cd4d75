package dev.rowpost.batch;

import dev.rowpost.api.Sink;
import dev.rowpost.api.Table;
import java.util.List;

/** A sink that can read its destination's settings, and tell {@code doctor} which of them could lose a marked event. */
public interface AdvisingSink extends Sink {
    /**
     * Called after {@link #check} has passed. It changes nothing.
     *
     * @throws dev.rowpost.api.SinkUnavailableException if the destination can't be asked
     */
    List<Advice> advise(List<Table> tables);

    /** A line of {@code doctor}'s output. It has no secret. */
    record Advice(String severity, String problem, String fix) {
        /** Something to mend, which makes {@code doctor} exit with 1. */
        public static Advice warning(String problem, String fix) {
            return new Advice("warning", problem, fix);
        }

        /** Something that may be intended, or that the sink can't find out. */
        public static Advice notice(String problem, String fix) {
            return new Advice("notice", problem, fix);
        }
    }
}
