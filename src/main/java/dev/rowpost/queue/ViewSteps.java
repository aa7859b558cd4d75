package dev.rowpost.queue;

import java.time.Duration;
import java.util.List;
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

    /** One step of one view. Only a {@code LINK} step has a link. */
    public record Step(Kind kind, int capture, @Nullable Integer link) {}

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
        return call(
                        timeout,
                        "SELECT upper(step COLLATE \"C\"), capture_id, link_id FROM rowpost._view_work(?)",
                        queue.id())
                .stream()
                .map(row -> new Step(row.get(0, Kind.class), row.get(1, Integer.class), row.get(2, Integer.class)))
                .toList();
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
                "SELECT rowpost._note_view_error(?, ?::integer, rowpost._from_utf8(?::bytea))",
                step.capture(),
                step.link(),
                ErrorText.stored(cause));
    }

    private List<Record> call(Duration limit, String query, @Nullable Object... arguments) {
        return Transaction.step(source, queue, limit, query, arguments);
    }
}
