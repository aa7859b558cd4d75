package dev.rowpost.move;

import dev.rowpost.monitor.Problem;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells the user of each problem of a running move once, since nobody may be running {@code doctor}. */
final class ProblemWatch {
    private static final Duration EVERY = Duration.ofSeconds(10);

    private final SqlSession source;
    private final SqlSession target;
    private final MoveListener listener;
    private final Set<String> told = new HashSet<>();
    private long lookedAt = System.nanoTime();

    ProblemWatch(SqlSession source, SqlSession target, MoveListener listener) {
        this.source = source;
        this.target = target;
        this.listener = listener;
    }

    boolean isDue() {
        return System.nanoTime() - lookedAt > EVERY.toNanos();
    }

    void look() throws SQLException {
        if (source.read(() -> MoveRecord.queueUid(source)).isEmpty()) {
            throw new IllegalStateException("the queue move was dropped in the source, so the copy no longer follows");
        }
        for (Problem problem : new MoveQueue(source).problems()) {
            // Counts and ages change while a problem lasts.
            tell(problem.problem().replaceAll("\\b\\d[\\d,.:]*", ""), problem.problem(), problem.steps());
        }
        new RenamedTables(source, target).find().forEach(one -> tell(one.problem(), one.problem(), one.fix()));
        lookedAt = System.nanoTime();
    }

    private void tell(String key, String problem, @Nullable String fix) {
        if (told.add(key)) {
            listener.note("Problem: " + problem);
            if (fix != null) {
                listener.note("  fix: " + fix);
            }
        }
    }
}
