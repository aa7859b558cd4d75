package dev.rowpost.sink.postgres;

import dev.rowpost.api.Failure;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.api.TableName;
import dev.rowpost.postgres.BusyException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A copy can't be altered or written just now. */
final class CopyBusyException extends SinkUnavailableException {
    /** What becomes of a transaction that has an event for the copy. */
    enum Effect {
        /** It waits for a moment. */
        WAIT,
        /** It waits, and a person is told if that goes on. */
        OUTAGE,
        /** It is written without this table's events, since only a person can help. */
        PUT_OFF
    }

    private static final long serialVersionUID = 1L;
    private static final Duration DELAY = Duration.ofSeconds(2);

    private final Effect effect;

    private CopyBusyException(String cause, String advice, Effect effect, @Nullable BusyException busy) {
        super(Failure.of(Failure.Kind.OUTAGE, cause).withAdvice(advice).withRetryAfter(DELAY), busy);
        this.effect = effect;
    }

    /** For an obstacle that a repair just waits for. */
    private CopyBusyException(String cause, Effect effect) {
        this(cause, "", effect, new BusyException(cause));
    }

    /** A fault of one copy that needs a person. */
    CopyBusyException(Failure failure) {
        super(failure.withRetryAfter(DELAY), null);
        effect = Effect.PUT_OFF;
    }

    static CopyBusyException notAccepted(TableName table) {
        return new CopyBusyException("the target had rows of its own in the place of " + table, Effect.PUT_OFF);
    }

    static CopyBusyException beingAltered(TableName table) {
        return new CopyBusyException("the copy of " + table + " is being altered", Effect.WAIT);
    }

    static CopyBusyException awaitsRepeat(TableName table) {
        return new CopyBusyException(
                "the copy of " + table + " can't be compared until a worker has repeated an interrupted claim",
                Effect.WAIT);
    }

    /** Unlike the others, this may need a person, so a repair records it. */
    static CopyBusyException locked(TableName table) {
        return new CopyBusyException(
                "the copy of " + table + " can't be altered, because another session of the target holds a lock on it",
                "Find it in pg_stat_activity",
                Effect.OUTAGE,
                null);
    }

    static CopyBusyException sourceLocked(TableName table) {
        return new CopyBusyException("a migration has locked " + table, Effect.WAIT);
    }

    /** The worker reads the catalog again for its next claim. */
    static CopyBusyException outdated(TableName table) {
        return new CopyBusyException(table + " was altered again", Effect.WAIT);
    }

    Effect effect() {
        return effect;
    }
}
