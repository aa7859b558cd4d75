package dev.rowpost.worker;

import dev.rowpost.api.Chunk;
import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.CopyReader;
import dev.rowpost.api.Table;
import dev.rowpost.event.EventDecoder;
import dev.rowpost.event.TableHistory;
import dev.rowpost.postgres.KeyRange;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.queue.Catalog;
import dev.rowpost.queue.Load;
import dev.rowpost.queue.RepairStep;
import dev.rowpost.queue.Repairs;
import dev.rowpost.queue.WholeTable;
import dev.rowpost.verify.StepComparison;
import dev.rowpost.verify.StepComparison.Scan;
import dev.rowpost.worker.flow.Deadline;
import dev.rowpost.worker.flow.Durations;
import dev.rowpost.worker.flow.DutyCycle;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jooq.exception.DataAccessException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Does one step of a repair or a check with the sink, and saves the result. */
final class RepairRun {
    private static final Logger LOG = LoggerFactory.getLogger(RepairRun.class);

    /** Live changes may wait for a step. */
    private static final Duration STEP_TIME = Duration.ofMillis(150);

    private static final Duration MAX_STEP_TIME = Duration.ofMillis(750);
    private static final int MIN_RANGE_ROWS = 1000;
    private static final int MAX_RANGE_ROWS = 64_000;

    @FunctionalInterface
    private interface Work<T> {
        T run(StepComparison comparison) throws SQLException, InterruptedException;
    }

    private final Assignment assignment;
    private final WorkerResources shared;
    private final Repairs repairs;
    private final Catalog catalog;
    private final RepairStep step;
    private final DutyCycle overwrites;
    private final TableHistory history;
    private final EventDecoder decoder;
    private final Instant began;
    private Duration sourceTime = Duration.ZERO;
    private boolean byText;

    /** @param overwrites is paused after the sink has refused a range, so that rows go through the queue for a while */
    RepairRun(
            Assignment assignment,
            WorkerResources shared,
            Repairs repairs,
            Catalog catalog,
            RepairStep step,
            DutyCycle overwrites) {
        this.assignment = assignment;
        this.shared = shared;
        this.repairs = repairs;
        this.catalog = catalog;
        this.step = step;
        this.overwrites = overwrites;
        history = Objects.requireNonNull(catalog.histories().get(step.capture()));
        decoder = repairs.store().decoder(assignment.settings().quoteBigNumbers(), true);
        began = shared.clock().instant();
    }

    void run() {
        if (step.phase() == RepairStep.Phase.ALTER) {
            repairs.saveAlter(step, assignment.sink().alterCopy(table(), repairs.store()));
        } else if (!table().hasKey()) {
            reconcile();
        } else if (step.phase() == RepairStep.Phase.FIND_EXTRA) {
            findExtra();
        } else {
            compare();
        }
    }

    Table table() {
        return history.current();
    }

    /** How long the source has worked for this step, at most. */
    Duration sourceTime() {
        return sourceTime;
    }

    /** A table with no key is compared and repaired in one step. */
    private void reconcile() {
        WholeTable whole = new WholeTable(repairs.store(), catalog, step.capture());
        try (Load load = whole.begin(null, assignment.claimTimeout()).orElse(null)) {
            if (load != null && load.lock(step)) {
                AtomicBoolean repaired = new AtomicBoolean();
                Chunk.Counts found = assignment
                        .sink()
                        .chunkLoader()
                        .orElseThrow()
                        .reconcile(load, counts -> {
                            repaired.set(load.mayRepair(step, counts));
                            return repaired.get() ? Chunk.Remedy.MAKE_EQUAL : Chunk.Remedy.NONE;
                        });
                load.finish(step, found, repaired.get());
            }
        } catch (SQLException e) {
            throw new DataAccessException(String.valueOf(e.getMessage()), e);
        } finally {
            sourceTime = Durations.since(began, shared.clock());
        }
    }

    private void findExtra() {
        StepComparison.Extra extra = withCopy(comparison -> comparison.findExtra(step.after(), this::hasTime))
                .orElseThrow(() -> new ConfigurationException("its sink's reader has no scanFrom"));
        save(() ->
                repairs.saveExtraKeys(step, extra.last(), extra.rowsRead(), extra.keys(), extra.unmatchable(), byText));
    }

    private void compare() {
        if (step.mostDiffered() && mayOverwrite() && overwrite(repairs.nextRange(step), 0)) {
            return;
        }
        Scan scan = withCopy(comparison -> comparison.scan(step.after(), step.rangeRows(), this::hasTime));
        if (scan.agrees()) {
            saveDifferences(scan, scan.nextSize(), List.of());
        } else if (!mayOverwrite() || !overwrite(scan.last(), scan.rowsRead() - scan.rowsInLast())) {
            Instant comparing = shared.clock().instant();
            List<List<String>> keys = withCopy(comparison -> comparison.differences(scan));
            saveDifferences(scan, Math.min(scan.nextSize(), rowsThatFit(scan.rowsInLast(), comparing)), keys);
        }
    }

    private void saveDifferences(Scan scan, int nextRangeRows, List<List<String>> keys) {
        save(() -> repairs.saveDifferences(step, scan.last().last(), scan.rowsRead(), nextRangeRows, keys));
    }

    /** A rate limit counts events. */
    private boolean mayOverwrite() {
        return !step.paced()
                && !history.isView()
                && !overwrites.isPaused()
                && assignment.settings().rateLimit().isEmpty()
                && assignment.sink().chunkLoader().isPresent();
    }

    /** Writes a range straight to the copy, and saves the step. Returns false if the sink didn't take it. */
    private boolean overwrite(KeyRange range, long rowsBefore) {
        Load.Plan plan = new Load.Plan(null, step.capture(), range.after(), range.last(), true);
        try (Load load = repairs.store().beginLoad(plan, catalog, decoder, assignment.claimTimeout())) {
            load.lockLanes(new Deadline(shared.clock(), assignment.claimTimeout(), shared.stop()::isSet)::timeLeft);
            Instant locked = shared.clock().instant();
            OptionalLong changed = tryOverwrite(load);
            if (changed.isEmpty()) {
                overwrites.pauseAfter(began);
                return false;
            }
            load.finish(step, rowsBefore + load.rows(), rowsThatFit(load.rows(), locked), changed.getAsLong());
            return true;
        }
    }

    private OptionalLong tryOverwrite(Chunk chunk) {
        try {
            return assignment.sink().chunkLoader().orElseThrow().overwrite(chunk);
        } catch (SQLException | IOException | RuntimeException e) {
            // The message may quote a row.
            LOG.debug(
                    "Queue {}: a range of {} goes through the queue, after {} {}",
                    assignment.queue(),
                    table().name(),
                    e.getClass().getSimpleName(),
                    PostgresErrors.state(e));
            return OptionalLong.empty();
        }
    }

    /** How many rows fit a step, if these have taken the time since that moment. */
    private int rowsThatFit(long rows, Instant since) {
        long fitting = rows
                * stepTime().toNanos()
                / Math.max(1, Durations.since(since, shared.clock()).toNanos());
        return (int) Math.min(MAX_RANGE_ROWS, Math.max(MIN_RANGE_ROWS, fitting));
    }

    /** Longer for a sink that wants few large writes, whose live changes wait for its flush interval anyway. */
    private Duration stepTime() {
        return Durations.max(STEP_TIME, Durations.min(assignment.sink().flushInterval(), MAX_STEP_TIME));
    }

    private boolean hasTime() {
        return !Durations.hasPassed(stepTime(), began, shared.clock());
    }

    private <T> T withCopy(Work<T> work) {
        return repairs.store().withSession(session -> {
            try (CopyReader copy = assignment
                    .sink()
                    .readCopy(table(), catalog.tables(), assignment.claimTimeout())
                    .orElseThrow(() -> new ConfigurationException("its sink has no readCopy"))) {
                byText = copy.matchesKeysByText();
                StepComparison comparison = new StepComparison(
                        session, step.capture(), history, decoder, copy, step.isCheck() && step.paced());
                try {
                    return work.run(comparison);
                } finally {
                    sourceTime = sourceTime.plus(comparison.sourceTime());
                }
            } catch (SQLException e) {
                throw new DataAccessException(String.valueOf(e.getMessage()), e);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IllegalStateException("interrupted", e);
            }
        });
    }

    private void save(Runnable call) {
        Instant saving = shared.clock().instant();
        call.run();
        sourceTime = sourceTime.plus(Durations.since(saving, shared.clock()));
    }
}
