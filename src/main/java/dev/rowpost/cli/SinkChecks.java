package dev.rowpost.cli;

import dev.rowpost.api.Advice;
import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.FailureException;
import dev.rowpost.api.Table;
import dev.rowpost.monitor.Problem;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.sink.DatabaseCopy;
import dev.rowpost.worker.Assignment;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import javax.sql.DataSource;

/**
 * What {@code doctor} learns by comparing the configuration with the database and asking each sink.
 *
 * @param ready the queues whose sinks can take their tables
 */
record SinkChecks(List<Problem> problems, List<String> ready) {
    /** A sink that is down takes its whole timeout to say so. */
    private static final int AT_ONCE = 8;

    /** Takes the names of the queues that the database has. */
    static SinkChecks run(DataSource source, List<Assignment> assignments, List<String> queues) {
        List<Problem> problems = new ArrayList<>();
        List<String> ready = new ArrayList<>();
        ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
        try {
            List<CompletableFuture<Result>> checks = assignments.stream()
                    .map(assignment -> CompletableFuture.supplyAsync(() -> check(source, assignment, queues), threads))
                    .toList();
            for (int i = 0; i < assignments.size(); i++) {
                Result result = checks.get(i).join();
                problems.addAll(result.problems());
                if (result.ready()) {
                    ready.add(assignments.get(i).queue());
                }
            }
        } finally {
            threads.shutdown();
        }
        List<String> configured = assignments.stream().map(Assignment::queue).toList();
        for (String queue : queues) {
            if (!configured.isEmpty() && !configured.contains(queue)) {
                problems.add(new Problem(
                        "notice",
                        queue,
                        "this configuration has no sink for the queue",
                        "Add queues." + queue + ", unless another worker or an application delivers it."));
            }
        }
        return new SinkChecks(problems, ready);
    }

    private record Result(boolean ready, List<Problem> problems) {
        static Result notReady(Problem problem) {
            return new Result(false, List.of(problem));
        }
    }

    private static List<Problem> review(DataSource database, Assignment assignment, List<Table> tables)
            throws SQLException {
        if (!(assignment.sink() instanceof DatabaseCopy copy)) {
            return List.of();
        }
        try (SqlSession source = SqlSession.open(database)) {
            return copy.review(source, assignment.queue(), tables).stream()
                    .map(flaw -> new Problem(
                            flaw.isDifference() ? "error" : "warning",
                            assignment.queue(),
                            flaw.problem(),
                            flaw.fix() + "  -- in the target",
                            Problem.SQL))
                    .toList();
        }
    }

    private static Result check(DataSource source, Assignment assignment, List<String> queues) {
        String queue = assignment.queue();
        if (!queues.contains(queue)) {
            return Result.notReady(new Problem(
                    "error",
                    queue,
                    "the configuration names this queue, but the database has none of that name that this role may see",
                    "SELECT rowpost.create_queue(" + Quote.literal(queue) + ");",
                    Problem.SQL));
        }
        List<Table> tables;
        try {
            tables = QueueStore.open(source, queue).catalog().tables();
        } catch (RuntimeException e) {
            return Result.notReady(new Problem(
                    "warning",
                    queue,
                    "the sink was not checked: " + PostgresErrors.message(e),
                    "Run doctor as the worker's role."));
        }
        try {
            assignment.sink().check(tables);
            List<Advice> advice = assignment.sink().advise(tables);
            return new Result(
                    true,
                    Stream.concat(
                                    advice.stream()
                                            .map(one -> new Problem(one.severity(), queue, one.problem(), one.fix())),
                                    review(source, assignment, tables).stream())
                            .toList());
        } catch (ConfigurationException e) {
            return Result.notReady(new Problem(
                    "error",
                    queue,
                    "the sink can't take this queue: " + e.getMessage(),
                    "Change the destination or queues." + queue + ".sink, then restart the workers."));
        } catch (SQLException | RuntimeException e) {
            return Result.notReady(new Problem(
                    "error",
                    queue,
                    "the sink can't take events now: "
                            + (e instanceof FailureException known
                                    ? known.failure().summary()
                                    : e.getMessage()),
                    "Fix the destination, or queues." + queue + ".sink. Events wait meanwhile."));
        }
    }
}
