package dev.rowpost.move;

import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.schema.Migrator;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Takes a move from its state to the end. Each step can be repeated, so a kill may come at any point. */
final class MoveSteps {
    private static final Duration POLL = Duration.ofMillis(100);

    /** A build fails if the source's DDL hasn't reached the copy yet, which takes a worker a moment. */
    private static final int BUILD_ATTEMPTS = 2;

    private static final Duration BEFORE_NEXT_ATTEMPT = Duration.ofSeconds(2);

    private final MoveOptions options;
    private final MoveListener listener;
    private final MoveWorker worker;
    private final Sessions sessions;
    private final SqlSession source;
    private final SqlSession target;
    private final Move move;
    private final MoveQueue queue;
    private final ProblemWatch problems;

    MoveSteps(MoveOptions options, MoveListener listener, MoveWorker worker, Sessions sessions) throws SQLException {
        this.options = options;
        this.listener = listener;
        this.worker = worker;
        this.sessions = sessions;
        source = sessions.open(options.source());
        target = sessions.open(options.target());
        move = new Move(options.target(), options.scope(), source, target, sessions.open(options.target()));
        queue = new MoveQueue(source);
        problems = new ProblemWatch(source, target, listener);
    }

    /** A new run goes through the steps again, so it builds the indexes that have come since, and repairs the copy. */
    void rewind() throws SQLException {
        MoveState state = move.state();
        if (state != MoveState.CAPTURING
                && state.compareTo(MoveState.FOLLOWING) <= 0
                && move.change(state, MoveState.LOADING)) {
            queue.retry();
        }
    }

    /** Returns when the cut-over has finished, with no findings, or when something stops the move. */
    Findings run() throws SQLException, InterruptedException {
        while (true) {
            MoveState state = move.state();
            Findings findings = new Findings();
            switch (state) {
                case CAPTURING -> capture(findings);
                case LOADING -> load(findings);
                case INDEXING -> findings = buildIndexes();
                case VERIFYING -> verify(findings);
                case FOLLOWING -> {
                    listener.ready();
                    pause();
                }
                case CUTTING_OVER -> {
                    move.undoFinish();
                    pause();
                }
                case FINISHED -> {
                    worker.stop();
                    TargetCleanup.run(options.target(), target);
                    return findings;
                }
            }
            if (!findings.isClear() && move.state() == state) {
                return findings;
            }
            if (state.compareTo(MoveState.FOLLOWING) < 0) {
                move.change(state, state.next());
            }
        }
    }

    private void capture(Findings findings) throws SQLException {
        listener.note("Installing Rowpost in the source, and capturing its tables.");
        new Migrator(options.source().dataSource()).upgrade();
        while (true) {
            try {
                queue.create(target, options.scope(), findings);
                return;
            } catch (SQLException e) {
                if (!PostgresErrors.state(e).equals("55P03")) {
                    throw e;
                }
                listener.note("Waiting for the source: " + PostgresErrors.message(e));
            }
        }
    }

    private void load(Findings findings) throws SQLException, InterruptedException {
        try (MoveListener.Meter meter = listener.start("Loading", "row")) {
            while (findings.isClear()) {
                long began = System.nanoTime();
                MoveQueue.Load load = queue.load();
                long took = System.nanoTime() - began;
                meter.update(load.rows(), load.rowsExpected(), load.tablesDone() + "/" + load.tables() + " tables");
                if (load.isDone()) {
                    return;
                }
                // With many tables the question costs the source something.
                TimeUnit.NANOSECONDS.sleep(10 * took);
                pause();
                queue.findFailures(findings);
            }
        }
    }

    /**
     * A load leaves out the rows that have events. Once those events are delivered, the copy is as the source was at one
     * moment, and whole transactions keep it so. Only then can its foreign keys be checked.
     */
    private void catchUp(Findings findings) throws SQLException, InterruptedException {
        while (findings.isClear() && !queue.load().isDone()) {
            pause();
            queue.findFailures(findings);
        }
        long newest = queue.newestEvent();
        while (findings.isClear() && queue.hasEventsUpTo(newest)) {
            pause();
            queue.findFailures(findings);
        }
    }

    private Findings buildIndexes() throws SQLException, InterruptedException {
        for (int attempt = 1; ; attempt++) {
            Findings findings = new Findings();
            Optional<RestorePlan> plan = new Preparation(source, target, options).plan(findings);
            catchUp(findings);
            new RenamedTables(source, target).find().forEach(one -> findings.add(one.problem(), one.fix()));
            if (plan.isEmpty() || !findings.isClear()) {
                return findings;
            }
            worker.stop();
            new IndexBuilder(options, sessions, findings).run(plan.get(), target, listener);
            if (!findings.isClear() && attempt == BUILD_ATTEMPTS) {
                return findings;
            }
            worker.requireRunning(move::assignment);
            if (findings.isClear()) {
                MaterializedViews.refresh(new Databases(source, target, Map.of()), name -> false);
                return findings;
            }
            Thread.sleep(BEFORE_NEXT_ATTEMPT.toMillis());
        }
    }

    private void verify(Findings findings) throws SQLException, InterruptedException {
        worker.requireRunning(move::assignment);
        catchUp(findings);
        MoveQueue.Load load = queue.load();
        if (!findings.isClear() || load.tables() == 0) {
            return;
        }
        long repaired;
        try (MoveListener.Meter meter = listener.start("Verifying both sides", "row")) {
            repaired = new Verification(meter, 2 * load.rows())
                    .run(options.source().dataSource(), move.assignment(), findings);
        }
        if (repaired > 0) {
            listener.note("Rows that differed and were sent again: " + repaired + ".");
        }
    }

    /** Lets the worker deliver for a moment. Now and then it passes on the queue's new problems. */
    private void pause() throws SQLException, InterruptedException {
        worker.requireRunning(move::assignment);
        Thread.sleep(POLL.toMillis());
        // A cut-over pauses the queue, which is no problem.
        if (problems.isDue() && move.state().compareTo(MoveState.FOLLOWING) <= 0) {
            problems.look();
        }
    }
}
