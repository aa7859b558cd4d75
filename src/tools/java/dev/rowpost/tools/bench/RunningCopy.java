package dev.rowpost.tools.bench;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.time.Duration;

/** A followed schema, its loaded copy with {@code create_tables}, and the worker that keeps it. Closing drops both databases. */
record RunningCopy(Database source, Database copy, Child worker) implements AutoCloseable {
    private static final String IS_BUSY = """
            SELECT (SELECT pending FROM rowpost.queues) + (SELECT count(*) FROM rowpost.backfills WHERE state = 'running')
                + (SELECT count(*) FROM rowpost.repairs WHERE finished_at IS NULL)""";

    /** Takes further keys of the queue as YAML, each followed by a comma. */
    static RunningCopy load(Build build, Database source, String keys) throws Exception {
        Database copy = build.bench().emptyCopy();
        source.run("SELECT rowpost.create_queue('q')")
                .run("SELECT rowpost.capture_schema('q', 'public')")
                .run("SELECT rowpost.backfill('q')");
        String queues =
                "queues: {q: {%s sink: {type: postgres, url: '%s', create_tables: true}}}".formatted(keys, copy.url());
        RunningCopy running = new RunningCopy(source, copy, build.jar().startWorker(source, Child.freePort(), queues));
        try (Session session = source.session()) {
            Wait.until("the copy is loaded", Duration.ofMinutes(30), () -> {
                running.worker.requireAlive();
                return session.number(IS_BUSY) == 0;
            });
        }
        // Autovacuum and a checkpoint would otherwise come in the midst of the trial.
        source.run("VACUUM ANALYZE").run("CHECKPOINT");
        copy.run("VACUUM ANALYZE").run("CHECKPOINT");
        return running;
    }

    @Override
    public void close() {
        worker.close();
        source.drop();
        copy.drop();
    }
}
