package dev.rowpost.cli;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.config.Configuration;
import dev.rowpost.postgres.ConnectionPool;
import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.worker.Assignment;
import dev.rowpost.worker.ConnectionLimit;
import dev.rowpost.worker.Worker;
import dev.rowpost.worker.WorkerListener;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "run", description = "Delivers the configured queues until SIGTERM or Ctrl-C. SIGHUP reloads.")
final class RunCommand extends Subcommand {
    private interface Task {
        void run() throws InterruptedException;
    }

    @Option(names = "--queue", paramLabel = "NAME", description = "Only this queue. May be repeated. Default: all.")
    private List<String> queues = new ArrayList<>();

    @Option(names = "--until-idle", description = "End once nothing is pending and no backfill runs, as for cron.")
    private boolean untilIdle;

    @Option(
            names = "--max-outage",
            paramLabel = "SECONDS",
            description = "With --until-idle: exit 3 once the source or a sink has been down this long. Default: 30.")
    private Optional<Integer> maxOutage = Optional.empty();

    @Override
    int run(Context context) throws Exception {
        if (maxOutage.isPresent() && (!untilIdle || maxOutage.get() < 0)) {
            throw new ConfigurationException("--max-outage takes 0 or more seconds, and goes with --until-idle");
        }
        // Completes when the run should end, with the outage if that is the reason.
        CompletableFuture<Optional<String>> end = new CompletableFuture<>();
        context.shutdown().onSignal(() -> end.complete(Optional.empty()));
        Semaphore hangups = new Semaphore(0);
        context.shutdown().onHangup(hangups::release);

        Configuration configuration = context.configuration();
        RunSettings settings = new RunSettings(context, configuration, queues);
        List<String> names = settings.queues();
        PostgresUrl source = settings.source;
        Optional<InetSocketAddress> address = settings.listen;
        OptionalInt maxConnections = settings.maxConnections;
        OptionalInt perTarget = settings.targetConnections;
        ClassLoader sinkLoader = configuration.sinkLoader();
        List<Assignment> assignments = Assignments.read(configuration, names, sinkLoader);

        Logger log = LoggerFactory.getLogger(RunCommand.class);
        Optional<String> outage;
        // Without an address no class of the metrics library is loaded, which shortens the start.
        try (ConnectionPool pool = new ConnectionPool(source, "source", maxConnections.orElse(2));
                Monitoring monitoring = address.isPresent() ? new Monitoring(address.get(), names) : null;
                Worker worker = Worker.open(
                        pool,
                        new ConnectionLimit(
                                maxConnections, address.isPresent() ? 1 : 0, pool::setMaximumPoolSize, perTarget),
                        assignments,
                        monitoring == null ? WorkerListener.NONE : monitoring)) {
            if (monitoring != null) {
                monitoring.serve(pool, worker);
            }
            // Cron mails whatever a job prints.
            if (!untilIdle) {
                log.info("Delivering {} from {}", String.join(", ", names), source);
            }
            worker.start();
            Reloader.Service service = new Reloader.Service(pool, worker, sinkLoader, monitoring);
            ConfigWatch watch =
                    new ConfigWatch(configuration.files(), new Reloader(context, queues, settings, service));
            Thread reloads = inBackground("rowpost-reload", end, () -> watch.run(hangups));
            inBackground("rowpost-watch", end, () -> end.complete(awaitEnd(worker)));
            try {
                outage = end.get();
            } finally {
                reloads.interrupt();
            }
            if (!untilIdle) {
                log.info("Stopping, once the current batches are done");
            }
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof Exception cause ? cause : e;
        }
        if (outage.isPresent()) {
            throw new IllegalStateException("gave up after " + outageLimit().toSeconds() + " s of outage: "
                    + outage.get() + "; the events stay queued for the next run");
        }
        return Exit.OK;
    }

    /** Returns the outage, if that ends the run. */
    private Optional<String> awaitEnd(Worker worker) throws InterruptedException {
        if (untilIdle) {
            return worker.awaitIdle(outageLimit());
        }
        worker.await();
        return Optional.empty();
    }

    /** A failure ends the run. The command's thread only waits, so that it alone closes the worker, whatever ends the run. */
    private static Thread inBackground(String name, CompletableFuture<Optional<String>> end, Task task) {
        Thread thread = new Thread(
                () -> {
                    try {
                        task.run();
                    } catch (InterruptedException | RuntimeException | Error e) {
                        end.completeExceptionally(e);
                    }
                },
                name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private Duration outageLimit() {
        return Duration.ofSeconds(maxOutage.orElse(30));
    }
}
