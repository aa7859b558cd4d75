package dev.rowpost.cli;

import dev.rowpost.monitor.BackfillStatus;
import dev.rowpost.monitor.Json;
import dev.rowpost.monitor.QueueStatus;
import dev.rowpost.monitor.RepairStatus;
import dev.rowpost.monitor.Views;
import dev.rowpost.postgres.PostgresErrors;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "status", description = "Shows each queue's backlog, and the backfills and repairs.")
final class StatusCommand extends Subcommand {
    private static final int WATCH_SECONDS = 2;
    private static final String CLEAR_SCREEN = "\033[H\033[2J";

    @Option(names = "--watch", description = "Repeat every 2 seconds until Ctrl-C.")
    private boolean watch;

    @Mixin
    private final JsonOption json = new JsonOption();

    @Override
    int run(Context context) throws SQLException, InterruptedException {
        if (!watch) {
            try (Connection connection = context.connect()) {
                show(connection, context.terminal());
            }
            return Exit.OK;
        }
        // A login or a query can't be interrupted, so Ctrl-C leaves them behind on a thread of their own.
        FutureTask<Integer> watching = new FutureTask<>(() -> watch(context));
        context.shutdown().onSignal(() -> watching.cancel(true));
        Thread thread = new Thread(watching, "watch");
        thread.setDaemon(true);
        thread.start();
        try {
            return watching.get();
        } catch (CancellationException e) {
            return Exit.OK;
        } catch (ExecutionException e) {
            if (e.getCause() instanceof SQLException cause) {
                throw cause;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e.getCause());
        }
    }

    private int watch(Context context) throws SQLException, InterruptedException {
        Connection connection = context.connect();
        try {
            show(connection, context.terminal());
            while (!context.terminal().out().checkError()) {
                TimeUnit.SECONDS.sleep(WATCH_SECONDS);
                // People watch during an incident, which is when the server restarts.
                try {
                    connection = connection.isClosed() ? context.connect() : connection;
                    show(connection, context.terminal());
                } catch (SQLException e) {
                    if (!PostgresErrors.isConnectionLoss(e)) {
                        throw e;
                    }
                    context.terminal().note("No connection to PostgreSQL: " + PostgresErrors.message(e));
                    connection.close();
                }
            }
        } finally {
            connection.close();
        }
        return Exit.OK;
    }

    private void show(Connection connection, Terminal terminal) throws SQLException {
        Views views = new Views(connection);
        List<QueueStatus> queues = views.queues();
        List<BackfillStatus> backfills = views.backfills();
        List<RepairStatus> repairs = views.repairs();
        if (json.wanted()) {
            terminal.json(Json.object()
                    .with("queues", queues.stream().map(QueueStatus::toJson).toList())
                    .with(
                            "backfills",
                            backfills.stream().map(BackfillStatus::toJson).toList())
                    .with("repairs", repairs.stream().map(RepairStatus::toJson).toList()));
            return;
        }
        if (watch) {
            terminal.out().print(terminal.interactive() ? CLEAR_SCREEN : System.lineSeparator());
            terminal.result(Instant.now().truncatedTo(ChronoUnit.SECONDS).toString());
        }
        if (queues.isEmpty()) {
            terminal.result("This role sees no queue. Make one with SELECT rowpost.create_queue('name');");
            return;
        }
        StatusTables.queues(queues).print(terminal);
        queues.forEach(queue -> StatusTables.notes(queue).forEach(terminal::result));
        List<BackfillStatus> current = BackfillStatus.latest(backfills);
        if (!current.isEmpty()) {
            terminal.result("");
            StatusTables.backfills(current).print(terminal);
        }
        List<RepairStatus> recent = RepairStatus.latest(repairs);
        if (!recent.isEmpty()) {
            terminal.result("");
            StatusTables.repairs(recent).print(terminal);
            recent.forEach(repair -> StatusTables.notes(repair).forEach(terminal::result));
        }
    }
}
