package dev.rowpost.cli;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.config.Configuration;
import dev.rowpost.config.InputFiles;
import dev.rowpost.postgres.ConnectionPool;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.schema.SchemaVersion;
import dev.rowpost.worker.Assignment;
import dev.rowpost.worker.Worker;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings a running worker in line with a new reading of its configuration. It makes every check before its first change,
 * so a configuration is applied whole or not at all.
 */
final class Reloader implements ConfigWatch.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(Reloader.class);

    /** The parts of a running worker. The monitoring is null without {@code http.listen}. */
    record Service(
            ConnectionPool pool,
            Worker worker,
            ClassLoader sinkLoader,
            @Nullable Monitoring monitoring) {}

    private final Context context;
    private final List<String> chosenQueues;
    private final Service service;
    private RunSettings running;
    private @Nullable String lastRefusal;

    Reloader(Context context, List<String> chosenQueues, RunSettings running, Service service) {
        this.context = context;
        this.chosenQueues = chosenQueues;
        this.running = running;
        this.service = service;
    }

    @Override
    public boolean reload(InputFiles files, boolean isRetry) throws InterruptedException {
        RunSettings next;
        List<Assignment> changed = List.of();
        try {
            Configuration configuration = context.readConfiguration(files);
            next = new RunSettings(context, configuration, chosenQueues);
            next.requireReloadableFrom(running);
            List<String> differing = next.queuesThatDifferFrom(running);
            changed = Assignments.read(configuration, differing, service.sinkLoader());
            if (next.source.sameLoginAs(running.source)) {
                service.worker().prepare(changed);
            } else {
                checkLogin(next.source);
                try (ConnectionPool newLogin = new ConnectionPool(next.source, "reload", 1)) {
                    service.worker().prepare(changed, without(next.queues(), differing), newLogin);
                }
            }
        } catch (RuntimeException | LinkageError e) {
            Assignments.close(changed);
            refuse(e instanceof ConfigurationException ? String.valueOf(e.getMessage()) : e.toString(), isRetry);
            return false;
        }
        apply(next, changed);
        return true;
    }

    /** A source that is down is waited for, as at the start. */
    private static void checkLogin(PostgresUrl source) {
        try (Connection connection = source.dataSource().getConnection()) {
            SchemaVersion.require(connection);
        } catch (SQLException e) {
            PostgresErrors.mistake(e).ifPresent(mistake -> {
                throw new ConfigurationException("the source refused the new login: " + mistake);
            });
        }
    }

    private void apply(RunSettings next, List<Assignment> changed) throws InterruptedException {
        List<String> before = running.queues();
        List<String> after = next.queues();
        List<String> added = without(after, before);
        List<String> removed = without(before, after);
        List<String> done = new ArrayList<>();
        if (!next.source.sameLoginAs(running.source)) {
            service.pool().logInAs(next.source);
            done.add("the source has new connection settings");
        }
        describe(done, "started", added);
        describe(done, "restarted", without(next.queuesThatDifferFrom(running), added));
        describe(done, "stopped", removed);

        Monitoring monitoring = service.monitoring();
        if (monitoring != null) {
            added.forEach(monitoring.metrics()::addQueue);
        }
        service.worker().change(changed, removed);
        if (monitoring != null) {
            removed.forEach(monitoring.metrics()::removeQueue);
            monitoring.metrics().reloads().applied();
        }
        running = next;
        lastRefusal = null;
        LOG.info("Reloaded the configuration: {}", done.isEmpty() ? "nothing has changed" : String.join("; ", done));
    }

    private void refuse(String cause, boolean isRetry) {
        if (isRetry && cause.equals(lastRefusal)) {
            return;
        }
        lastRefusal = cause;
        LOG.error("The new configuration is refused, and the old one stays in force: {}", cause);
        Monitoring monitoring = service.monitoring();
        if (monitoring != null) {
            monitoring.metrics().reloads().refused();
        }
    }

    private static List<String> without(List<String> queues, List<String> others) {
        return queues.stream().filter(queue -> !others.contains(queue)).toList();
    }

    private static void describe(List<String> done, String verb, List<String> queues) {
        if (!queues.isEmpty()) {
            done.add(verb + " " + String.join(", ", queues));
        }
    }
}
