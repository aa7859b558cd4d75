package dev.rowpost.tools.lab;

import static java.util.Objects.requireNonNull;

import dev.rowpost.Rowpost;
import dev.rowpost.api.Event;
import dev.rowpost.api.Row;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.tools.Wait;

/** A real worker with a Java handler. Like the other jobs it runs only when the script says so. */
final class RowpostJob implements Job {
    private final Stage stage;
    private volatile boolean killed;

    RowpostJob(Stage stage) {
        this.stage = stage;
        if (stage.job.session().text("SELECT to_regnamespace('rowpost')").isEmpty()) {
            Rowpost.migrate(stage.database.dataSource());
        }
        // With one lane the events come in one order, so the same rows precede a kill every time.
        stage.job.run("SELECT rowpost.create_queue('lab', lanes => 1)");
        stage.job.run("SELECT rowpost.capture('lab', 'products')");
    }

    @Override
    public void run() {
        killed = false;
        stage.job.note("-- a worker claims what is pending (FOR UPDATE SKIP LOCKED), delivers it, and marks it");
        Rowpost worker = Rowpost.builder(stage.database.dataSource())
                .handle("lab", this::handle)
                .start();
        try (worker) {
            Wait.until(
                    "the queue is empty",
                    () -> killed
                            || stage.job.session().number("SELECT pending + leased + retrying FROM rowpost.queues")
                                    == 0);
        }
        if (killed) {
            throw new Killed();
        }
        stage.copy.report();
    }

    private void handle(Event event) {
        if (killed) {
            throw new SinkUnavailableException("killed");
        }
        try {
            Row after = event.after();
            stage.copy.write(requireNonNull(event.key()).get("id"), after == null ? null : after.get("price"));
        } catch (Killed e) {
            // What PostgreSQL sees of a killed process: its connections end, and nothing in hand is marked.
            stage.b.session().run("""
                    SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
                    WHERE datname = current_database() AND backend_type = 'client backend' AND application_name <> 'lab'""");
            killed = true;
        }
    }

    @Override
    public void close() {
        stage.job.session().run("SELECT rowpost.drop_queue('lab', force => true)");
    }
}
