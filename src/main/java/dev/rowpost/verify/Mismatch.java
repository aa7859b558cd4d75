package dev.rowpost.verify;

import dev.rowpost.api.Row;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A key whose row differed between source and copy at the last check, and what the checks so far have seen. */
final class Mismatch {
    private static final int MAX_CHANGES = 3;
    private static final int CHECKS_TO_CONFIRM = 2;

    enum Verdict {
        OPEN,
        WRONG,
        CHANGING
    }

    private final List<String> key;
    private final long bytes;
    private @Nullable String version;
    private long versionSince = System.nanoTime();
    private final long firstSeen = versionSince;
    private @Nullable Integer content;
    private boolean sameContent = true;
    private int checksWithoutEvents;
    private int changes;
    private long awaitedEvent;

    Mismatch(List<String> key, @Nullable String version, long bytes) {
        this.key = key;
        this.version = version;
        this.bytes = bytes;
    }

    List<String> key() {
        return key;
    }

    /** The size of its row. */
    long bytes() {
        return bytes;
    }

    /** The event that must be delivered before another check is useful, or 0. */
    long awaitedEvent() {
        return awaitedEvent;
    }

    @Nullable
    String version() {
        return version;
    }

    /** Whether the last check found no undelivered event, so that the next may confirm the difference. */
    boolean isNextCheckFinal() {
        return checksWithoutEvents > 0;
    }

    /**
     * Records a check in which the copy still differed. A check reads the source, then the queue, then the copy. So if
     * one found no event, and the next finds the same version, the copy differed from a row that it had been sent.
     */
    Verdict differedAgain(Source.State state, Source.@Nullable Undelivered events, Duration lag) {
        String now = state.version();
        boolean noEvents = events == null || events.failed();
        boolean same = Objects.equals(now, version);
        boolean hadNoEvents = checksWithoutEvents > 0;
        checksWithoutEvents = noEvents ? (same ? checksWithoutEvents : 0) + 1 : 0;
        if (checksWithoutEvents >= CHECKS_TO_CONFIRM && System.nanoTime() - versionSince >= lag.toNanos()) {
            return Verdict.WRONG;
        }
        if (events != null && events.failed() && changes >= MAX_CHANGES) {
            return Verdict.WRONG;
        }
        // An absent row has no version, so only its events show that it was inserted and deleted again.
        if (!same || (hadNoEvents && !noEvents)) {
            changes++;
            version = now;
            versionSince = System.nanoTime();
        }
        awaitedEvent = events == null || events.failed() ? 0 : events.first();
        int seen = contentOf(state.row());
        sameContent &= now != null && events == null && (content == null || content == seen);
        content = seen;
        if (changes < MAX_CHANGES || (events != null && events.failed())) {
            return Verdict.OPEN;
        }
        // Writes to columns that aren't compared give the row new versions, and nothing to deliver.
        if (sameContent) {
            return System.nanoTime() - firstSeen >= lag.toNanos() ? Verdict.WRONG : Verdict.OPEN;
        }
        return Verdict.CHANGING;
    }

    private static int contentOf(Row row) {
        int hash = 0;
        for (int i = 0; i < row.columns().size(); i++) {
            hash = 31 * hash + Objects.hashCode(row.utf8(i));
        }
        return hash;
    }
}
