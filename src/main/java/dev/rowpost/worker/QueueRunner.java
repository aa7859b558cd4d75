package dev.rowpost.worker;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.queue.Limits;
import dev.rowpost.queue.Look;
import dev.rowpost.queue.QueueStore;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Takes a queue one step further: checks its sink, brings back due retries, feeds a backfill, and runs a round. */
final class QueueRunner {
    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(100);

    /** Why a step is taken, which says what it expects to find. */
    enum Mood {
        /** The last one found more than it could take. */
        BACKLOG,
        /** The last one found events. */
        BUSY,
        /** The last one found none, so this one looks before it claims. */
        QUIET,
        /** A test's: it looks, and takes all that the settings allow. */
        MANUAL
    }

    private final DataSource source;
    private final Pipeline pipeline;
    private final Route route;
    private final BackfillFeeder feeder;
    private final AtomicBoolean active = new AtomicBoolean();
    private final AtomicBoolean moved = new AtomicBoolean();
    private volatile @Nullable Link link;
    private volatile boolean started;
    private volatile boolean backfilling;
    private volatile long lastLook = System.nanoTime() - BETWEEN_LOOKS.toNanos();
    private volatile long idleAt = lastLook;

    QueueRunner(DataSource source, Pipeline pipeline) {
        this.source = source;
        this.pipeline = pipeline;
        route = pipeline.route();
        feeder = new BackfillFeeder(route.queue());
    }

    Pipeline pipeline() {
        return pipeline;
    }

    /** The queue, once it is found. */
    @Nullable
    QueueStore store() {
        Link known = link;
        return known == null ? null : known.store();
    }

    /** Finds the queue anew at the next step, in case it was dropped and created again. */
    void forget() {
        link = null;
    }

    /** Whether the queue was found and its sink asked about its tables. From then on no mistake stops the worker. */
    boolean hasStarted() {
        return started;
    }

    /** Whether a look that began after this moment found nothing to do. */
    boolean wasIdleAfter(long nanoTime) {
        return idleAt - nanoTime > 0;
    }

    /** Whether there were events, here or with another worker, since the last call. */
    boolean takeActive() {
        return active.getAndSet(false);
    }

    /** Whether this worker has marked events since the last call. */
    boolean takeMoved() {
        return moved.getAndSet(false);
    }

    Round.Result step(Mood mood, Runnable whenClaimed) {
        Link found = connect();
        pipeline.suspicion().clear(found.store());
        Breaker breaker = pipeline.breaker();
        boolean probing = !breaker.isClosed();
        if (probing && mood != Mood.MANUAL && !breaker.waitLeft().isZero()) {
            return waitOut(found.store());
        }
        if (probing) {
            breaker.probe();
            found.store().refresh();
        }
        if (!sinkAgrees(found, probing)) {
            return Round.Result.NOTHING;
        }
        boolean fed = false;
        if (mood == Mood.QUIET
                || mood == Mood.MANUAL
                || probing
                || Durations.since(lastLook).compareTo(BETWEEN_LOOKS) > 0) {
            if (!hasWork(found.store())) {
                return Round.Result.NOTHING;
            }
        }
        BatchSizer sizer = pipeline.sizer();
        int rows = mood == Mood.MANUAL
                ? sizer.most()
                : probing ? Math.min(breaker.probeRows(), sizer.most()) : sizer.rows();
        if (backfilling && !probing) {
            fed = feeder.feed(found.store(), rows, mood == Mood.MANUAL);
        }
        Round.Reach reach = mood == Mood.BACKLOG
                ? Round.Reach.FEW
                : mood == Mood.MANUAL || probing ? Round.Reach.ALL : Round.Reach.ALL_OR_SHARE;
        Round.Result result = new Round(pipeline, found, rows, reach, probing ? () -> {} : whenClaimed).run();
        if (result.marked() > 0) {
            active.set(true);
            moved.set(true);
        }
        return fed ? new Round.Result(result.marked(), true, result.backlog()) : result;
    }

    private synchronized Link connect() {
        Link known = link;
        if (known == null) {
            known = new Link(route, QueueStore.openAsWorker(source, route.queue(), route.claimTimeout()));
            link = known;
        }
        return known;
    }

    // An outage doesn't keep a queue with nothing to deliver from being idle.
    private Round.Result waitOut(QueueStore store) {
        long began = System.nanoTime();
        if (store.look().isIdle()) {
            idleAt = began;
        }
        return Round.Result.NOTHING;
    }

    private boolean sinkAgrees(Link found, boolean again) {
        try {
            found.check(again);
            started = true;
            return true;
        } catch (RuntimeException e) {
            if (e instanceof ConfigurationException && !started) {
                throw e;
            }
            started = true;
            Duration wait = e instanceof SinkUnavailableException outage ? outage.retryAfter() : Duration.ZERO;
            found.store()
                    .noteOutage(
                            pipeline.breaker().open(Objects.requireNonNullElse(e.getMessage(), e.toString()), wait));
            return false;
        }
    }

    private boolean hasWork(QueueStore store) {
        long began = System.nanoTime();
        Look look = store.look();
        lastLook = System.nanoTime();
        backfilling = look.backfilling();
        pipeline.waiters().backfilling(look.backfilling());
        if (look.paused()) {
            idleAt = began;
            return false;
        }
        boolean waiters = !look.pending() && pipeline.waiters().takeTurn();
        // Retries have the oldest ids, and would fill every probe ahead of events that may well go through.
        boolean probing = !pipeline.breaker().isClosed();
        int promoted = (look.due() || waiters) && !(probing && look.pending())
                ? store.promoteRetries(waiters, probing ? Breaker.PROBE_ROWS : Limits.DEPTH)
                : 0;
        if (promoted > 0 || !look.isIdle()) {
            active.set(true);
            return true;
        }
        // The sink has passed its check, and there is no event to try it with.
        if (!pipeline.breaker().isClosed()) {
            pipeline.breaker().succeeded();
        }
        if (look.outage()) {
            store.noteOutage(null);
        }
        idleAt = began;
        return false;
    }
}
