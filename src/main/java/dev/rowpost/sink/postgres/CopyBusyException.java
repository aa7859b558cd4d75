package dev.rowpost.sink.postgres;

import dev.rowpost.api.Failure;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.api.TableName;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A copy can't be altered just now. Its events wait, and those of other tables go on. */
final class CopyBusyException extends SinkUnavailableException {
    private static final long serialVersionUID = 1L;
    private static final Duration DELAY = Duration.ofSeconds(2);

    private CopyBusyException(String cause, String advice, Duration delay, @Nullable SQLException lock) {
        super(Failure.of(Failure.Kind.OUTAGE, cause).withAdvice(advice).withRetryAfter(delay), lock);
    }

    /** A fault of one copy that needs a person. */
    CopyBusyException(Failure failure) {
        super(failure.withRetryAfter(DELAY), null);
    }

    static CopyBusyException notAccepted(TableName table) {
        return new CopyBusyException(
                "the target had rows of its own in the place of " + table, "", DELAY, lockNotAvailable());
    }

    static CopyBusyException beingAltered(TableName table) {
        return new CopyBusyException("the copy of " + table + " is being altered", "", DELAY, lockNotAvailable());
    }

    /** Unlike the others, this may need a person, so a repair records it. */
    static CopyBusyException locked(TableName table) {
        return new CopyBusyException(
                "the copy of " + table + " can't be altered, because another session of the target holds a lock on it",
                "Find it in pg_stat_activity",
                DELAY,
                null);
    }

    static CopyBusyException sourceLocked(TableName table) {
        return new CopyBusyException("a migration has locked " + table, "", DELAY, lockNotAvailable());
    }

    /** The worker reads the catalog again for its next claim, so there is no need to wait. */
    static CopyBusyException outdated(TableName table) {
        return new CopyBusyException(table + " was altered again", "", Duration.ZERO, lockNotAvailable());
    }

    private static SQLException lockNotAvailable() {
        return new SQLException("lock not available", "55P03");
    }
}
