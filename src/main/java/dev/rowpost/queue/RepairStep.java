package dev.rowpost.queue;

import java.util.List;
import java.util.Locale;
import org.jooq.Record;
import org.jspecify.annotations.Nullable;

/**
 * A step of a repair or a check that needs the sink. See {@code R__fn_repair_step.sql}.
 *
 * @param number of the step. Of two workers that take the same one, only the first can save it.
 * @param fingerprint of the table, as in {@link Catalog}
 * @param after how far the phase has read, or null at its start
 * @param paced whether its time counts against the checks' share of the source
 * @param mostDiffered whether most rows of the step before were missing or different
 * @param isCheck whether its job has no known cause
 */
public record RepairStep(
        long repair,
        long number,
        Phase phase,
        int capture,
        long fingerprint,
        @Nullable List<String> after,
        int rangeRows,
        boolean paced,
        boolean mostDiffered,
        boolean isCheck) {
    /** What the worker is to do. */
    public enum Phase {
        ALTER,
        FIND_EXTRA,
        COMPARE
    }

    static RepairStep of(Record row) {
        return new RepairStep(
                row.get(0, Long.class),
                row.get(1, Long.class),
                Phase.valueOf(row.get(2, String.class).toUpperCase(Locale.ROOT)),
                row.get(3, Integer.class),
                row.get(4, Long.class),
                Load.Plan.texts(row, 5),
                row.get(6, Integer.class),
                row.get(7, Boolean.class),
                row.get(8, Boolean.class),
                row.get(9, Boolean.class));
    }
}
