package dev.rowpost.queue;

import java.time.Duration;
import java.util.List;
import org.jooq.Record;
import org.jspecify.annotations.Nullable;

/**
 * One of the steps that turn the changes beneath a view into pending events. It is one call of a function in
 * {@code db/functions/view}, which claims its work and marks it in the same transaction.
 *
 * @param link only a {@code LINK} step has one
 */
public record ViewStep(Kind kind, int capture, @Nullable Integer link) {
    /** What a step does. */
    public enum Kind {
        /** Turns changed rows into the keys that they affect. */
        LINK,
        /** Lists the keys for a backfill. */
        WALK,
        /** Reads the view for stale keys, and queues the documents. */
        BUILD
    }

    /** One changed row may affect millions of keys, and a link that finds them holds no lane. */
    private static final Duration LINK_TIMEOUT = Duration.ofMinutes(10);

    /** The steps that have work, or will have once those before them have run. */
    public static List<ViewStep> due(QueueStore store) {
        String query = "SELECT upper(step COLLATE \"C\"), capture_id, link_id FROM rowpost._view_work(?)";
        return store.step(query, store.id()).stream()
                .map(row -> new ViewStep(row.get(0, Kind.class), row.get(1, Integer.class), row.get(2, Integer.class)))
                .toList();
    }

    /**
     * Returns how many rows or keys the step took.
     *
     * @param room a large rebuild pauses while this many events are pending
     */
    public int run(QueueStore store, int most, int room) {
        List<Record> result = switch (kind) {
            case LINK -> store.step(LINK_TIMEOUT, "SELECT rowpost._link_step(?, ?, ?)", capture, link, most);
            case WALK -> store.step("SELECT rowpost._walk_step(?, ?)", capture, most);
            case BUILD -> store.step("SELECT rowpost._build_step(?, ?, ?)", capture, most, room);
        };
        return result.get(0).get(0, Integer.class);
    }

    /** Shows in {@code problems} why the step can't run, until it next does. */
    public void noteError(QueueStore store, String cause) {
        store.step(
                "SELECT rowpost._note_view_error(?, ?::integer, rowpost._from_utf8(?::bytea))",
                capture,
                link,
                ErrorText.stored(cause));
    }
}
