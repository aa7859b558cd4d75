package dev.rowpost.queue;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jooq.Record;
import org.jspecify.annotations.Nullable;

/**
 * The steps that turn the changes beneath a queue's views into pending events. Each is one call of a function in
 * {@code db/functions/view}, which claims its work and marks it in the same transaction.
 */
public final class ViewSteps {
    /** What a step does. */
    public enum Kind {
        /** Turns changed rows into the keys that they affect. */
        LINK,
        /** Lists the keys for a backfill. */
        WALK,
        /** Reads the view for stale keys, and queues the documents. */
        BUILD
    }

    /**
     * One step of one view.
     *
     * @param link the link's id, or 0 if the step has none
     */
    public record Step(Kind kind, int capture, int link) {}

    /** One changed row may affect millions of keys, and a link that finds them holds no lane. */
    private static final Duration LINK_TIMEOUT = Duration.ofMinutes(10);

    private final SourceConnections source;
    private final QueueTables queue;
    private final Duration timeout;

    ViewSteps(SourceConnections source, QueueTables queue, Duration timeout) {
        this.source = source;
        this.queue = queue;
        this.timeout = timeout;
    }

    /** The steps that have work, or will have once those before them have run. */
    public List<Step> due() {
        List<Step> steps = new ArrayList<>();
        Set<Step> builds = new LinkedHashSet<>();
        for (Record row : call(timeout, "SELECT * FROM rowpost._view_work(?)", queue.id())) {
            Kind kind = Kind.valueOf(row.get("step", String.class).toUpperCase(Locale.ROOT));
            int capture = row.get("capture_id", Integer.class);
            if (kind != Kind.BUILD) {
                steps.add(new Step(kind, capture, row.get("link_id", Integer.class)));
            }
            builds.add(new Step(Kind.BUILD, capture, 0));
        }
        steps.addAll(builds);
        return steps;
    }

    /**
     * Returns how many rows or keys the step took.
     *
     * @param room a large rebuild pauses while this many events are pending
     */
    public int run(Step step, int most, int room) {
        List<Record> result = switch (step.kind()) {
            case LINK -> call(LINK_TIMEOUT, "SELECT rowpost._link_step(?, ?, ?)", step.capture(), step.link(), most);
            case WALK -> call(timeout, "SELECT rowpost._walk_step(?, ?)", step.capture(), most);
            case BUILD -> call(timeout, "SELECT rowpost._build_step(?, ?, ?)", step.capture(), most, room);
        };
        return result.get(0).get(0, Integer.class);
    }

    /** Shows in {@code problems} why the step can't run, until it next does. */
    public void noteError(Step step, String cause) {
        call(
                timeout,
                "SELECT rowpost._note_view_error(?, nullif(?, 0), rowpost._from_utf8(?::bytea))",
                step.capture(),
                step.link(),
                ErrorText.stored(cause));
    }

    private List<Record> call(Duration limit, String query, @Nullable Object... arguments) {
        return Transaction.step(source, queue, limit, query, arguments);
    }
}
