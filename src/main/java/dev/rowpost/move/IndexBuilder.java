package dev.rowpost.move;

import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;

/**
 * Builds the indexes and foreign keys that the target lacks, on several connections, and analyzes its tables. Each is one
 * transaction, so the target's catalog is the only record of what is done. No worker may deliver meanwhile: it would wait
 * for the tables' locks.
 */
final class IndexBuilder {
    // Several builds run at once, so a small server keeps its own setting.
    private static final String MEMORY = """
            SELECT set_config('maintenance_work_mem', greatest(pg_size_bytes(current_setting('maintenance_work_mem')),
                least(pg_size_bytes(current_setting('shared_buffers')) / 4, 1073741824)) / 1024 || 'kB', true)""";

    private static final String DEADLOCK = "40P01";

    /** @param bytes the size of its table */
    private record Job(String name, String sql, long bytes) {}

    private final MoveOptions options;
    private final Sessions sessions;
    private final Findings findings;
    private long done;
    private long total;

    /** What the target refuses goes into {@code findings}. */
    IndexBuilder(MoveOptions options, Sessions sessions, Findings findings) {
        this.options = options;
        this.sessions = sessions;
        this.findings = findings;
    }

    void run(RestorePlan plan, SqlSession target, MoveListener listener) throws SQLException, InterruptedException {
        List<Job> indexes = new ArrayList<>();
        List<Job> foreignKeys = new ArrayList<>();
        for (Map.Entry<RestorePlan.Group, List<Dump.Entry>> group :
                plan.unbuilt(target).entrySet()) {
            String sql = group.getValue().stream()
                    .map(Dump.Entry::statement)
                    .collect(Collectors.joining("; ", MEMORY + "; " + plan.settings() + "; ", ""));
            (group.getKey().kind() == RestorePlan.Kind.FOREIGN_KEY ? foreignKeys : indexes)
                    .add(new Job(group.getKey().name(), sql, group.getKey().bytes()));
        }
        // Statistics come after the indexes, whose expressions get some too, and the checks of foreign keys plan by
        // them.
        List<Job> analyses = new Statistics(target, options.scope())
                .statements().stream().map(sql -> new Job(sql, sql, 0)).toList();
        total = (long) indexes.size() + analyses.size() + foreignKeys.size();
        try (MoveListener.Meter meter = listener.start("Indexes and keys", "statement")) {
            for (List<Job> jobs : List.of(indexes, analyses, foreignKeys)) {
                runAll(jobs, meter);
            }
        }
    }

    /** Those of the largest tables start first, so that none is left to run alone at the end. */
    private void runAll(List<Job> jobs, MoveListener.Meter meter) throws SQLException, InterruptedException {
        Queue<Job> waiting = jobs.stream()
                .sorted(Comparator.comparingLong(Job::bytes).reversed())
                .collect(Collectors.toCollection(ConcurrentLinkedQueue::new));
        Callable<Boolean> worker = () -> {
            try (SqlSession session = sessions.open(options.target())) {
                for (Job job = waiting.poll(); job != null; job = waiting.poll()) {
                    runOne(session, job);
                    count(meter);
                }
            }
            return true;
        };
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            for (Future<Boolean> result :
                    threads.invokeAll(Collections.nCopies(Math.min(options.jobs(), jobs.size()), worker))) {
                result.get();
            }
        } catch (ExecutionException e) {
            if (e.getCause() instanceof SQLException cause) {
                throw cause;
            }
            throw new IllegalStateException("an index build failed", e.getCause());
        } finally {
            threads.shutdown();
        }
    }

    private void runOne(SqlSession session, Job job) throws SQLException {
        while (true) {
            try {
                session.write(() -> {
                    session.run(job.sql());
                    return true;
                });
                return;
            } catch (SQLException e) {
                String state = PostgresErrors.state(e);
                if (PostgresErrors.isConnectionLoss(e) || state.startsWith("57")) {
                    throw e;
                }
                // Two foreign keys may lock their tables in opposite orders. The other one goes on.
                if (!state.equals(DEADLOCK)) {
                    refused(job, e);
                    return;
                }
            }
        }
    }

    private synchronized void refused(Job job, SQLException error) {
        String state = PostgresErrors.state(error);
        findings.add(
                "the target refuses " + job.name() + ": " + PostgresErrors.message(error),
                state.startsWith("23")
                        ? "Rows break it. Correct them in the source, or drop it there and add it again as NOT VALID."
                        : state.matches("42...|3F000")
                                ? "If the source's schema has changed during the move, make the same change in the target."
                                : "Remove the cause in the target.");
    }

    private synchronized void count(MoveListener.Meter meter) {
        meter.update(++done, total, "");
    }
}
