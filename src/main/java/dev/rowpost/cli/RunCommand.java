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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "run", description = "Delivers the configured queues until SIGTERM or Ctrl-C.")
final class RunCommand extends Subcommand {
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

        Configuration configuration = context.configuration();
        List<String> names = names(configuration);
        PostgresUrl source = context.sourceUrl();
        Optional<InetSocketAddress> address = configuration.listen();
        OptionalInt maxConnections = configuration.maxConnections(ConnectionLimit.MAX);
        OptionalInt perTarget = configuration.targetConnections(ConnectionLimit.MAX);
        List<Assignment> assignments = Assignments.read(configuration, names);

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
            watch(worker, end);
            outage = end.get();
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

    private List<String> names(Configuration configuration) {
        List<String> names = queues.isEmpty()
                ? configuration.queueNames()
                : queues.stream().distinct().toList();
        if (names.isEmpty()) {
            throw new ConfigurationException("the configuration has no queue to run; add one, such as"
                    + " queues: {audit: {sink: {type: file, path: events.jsonl}}}");
        }
        return names;
    }

    /** Waits on a thread of its own, so that the command's thread alone closes the worker, whatever ends the run. */
    private void watch(Worker worker, CompletableFuture<Optional<String>> end) {
        Thread watcher = new Thread(
                () -> {
                    try {
                        if (untilIdle) {
                            end.complete(worker.awaitIdle(outageLimit()));
                        } else {
                            worker.await();
                            end.complete(Optional.empty());
                        }
                    } catch (Exception | Error e) {
                        end.completeExceptionally(e);
                    }
                },
                "rowpost-watch");
        watcher.setDaemon(true);
        watcher.start();
    }

    private Duration outageLimit() {
        return Duration.ofSeconds(maxOutage.orElse(30));
    }
}
