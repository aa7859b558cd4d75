package dev.rowpost.monitor;

import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A row of {@code rowpost.problems}, or a finding of {@code doctor}'s own. Some concern no one queue. */
public record Problem(
        String severity,
        @Nullable String queue,
        String problem,
        @Nullable String fix) {
    static final List<String> SEVERITIES = List.of("error", "warning", "notice");

    /** A severity that a later release adds sorts first. */
    public static final Comparator<Problem> WORST_FIRST = Comparator.comparingInt(
                    (Problem each) -> SEVERITIES.indexOf(each.severity))
            .thenComparing(each -> each.queue == null ? "" : each.queue);

    /** A notice asks for nothing. */
    public boolean needsAction() {
        return !severity.equals("notice");
    }

    public Json toJson() {
        return Json.object()
                .with("severity", severity)
                .with("queue", queue)
                .with("problem", problem)
                .with("fix", fix);
    }
}
