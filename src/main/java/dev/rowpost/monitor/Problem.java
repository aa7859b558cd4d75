package dev.rowpost.monitor;

import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A row of {@code rowpost.problems}, or a finding of {@code doctor}'s own. Some concern no one queue.
 *
 * @param fixKind where the fix runs as it is, {@link #SQL} or {@link #SHELL}, or null if it is advice in words
 * @param nextStep SQL that ends the problem once its cause is mended, if the fix alone doesn't
 * @param alternative SQL that ends it by giving up, such as a discard
 */
public record Problem(
        String severity,
        @Nullable String queue,
        String problem,
        @Nullable String fix,
        @Nullable String fixKind,
        @Nullable String nextStep,
        @Nullable String alternative) {
    public static final String SQL = "sql";
    public static final String SHELL = "shell";
    static final List<String> SEVERITIES = List.of("error", "warning", "notice");

    /** A severity that a later release adds sorts first. */
    public static final Comparator<Problem> WORST_FIRST = Comparator.comparingInt(
                    (Problem each) -> SEVERITIES.indexOf(each.severity))
            .thenComparing(each -> each.queue == null ? "" : each.queue);

    /** A finding whose fix is advice in words. */
    public Problem(String severity, @Nullable String queue, String problem, @Nullable String fix) {
        this(severity, queue, problem, fix, null);
    }

    /** A finding that its fix ends. */
    public Problem(
            String severity, @Nullable String queue, String problem, @Nullable String fix, @Nullable String fixKind) {
        this(severity, queue, problem, fix, fixKind, null, null);
    }

    /** False for a notice. */
    public boolean needsAction() {
        return !severity.equals("notice");
    }

    /** The fix and the next step as one text, for a report that has one place for them. */
    public @Nullable String steps() {
        return nextStep == null ? fix : fix + "\n  then, in the source: " + nextStep;
    }

    /** Until a worker has run a queue, the view gives a fix for each kind of sink. This keeps the one that applies. */
    public Problem forSink(boolean isCopy) {
        String[] fixes = fix == null ? new String[0] : fix.split("  # for a stream sink: ", -1);
        return fixes.length == 2
                ? new Problem(severity, queue, problem, fixes[isCopy ? 0 : 1], fixKind, nextStep, alternative)
                : this;
    }

    public Json toJson() {
        return Json.object()
                .with("severity", severity)
                .with("queue", queue)
                .with("problem", problem)
                .with("fix", fix)
                .with("fix_kind", fixKind)
                .with("next_step", nextStep)
                .with("alternative", alternative);
    }
}
