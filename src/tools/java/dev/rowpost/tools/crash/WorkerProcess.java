package dev.rowpost.tools.crash;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Jar;
import dev.rowpost.tools.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** One worker of the fleet, through all its restarts. It reaches both databases through proxies of its own. */
final class WorkerProcess implements AutoCloseable {
    static final Duration CLAIM_TIMEOUT = Duration.ofSeconds(4);

    private static final String CONFIG = """
            http: {listen: '127.0.0.1:%1$d'}
            queues:
              file:
                claim_timeout: %2$ds
                sink: {type: file, path: '%3$s'}
              copy:
                claim_timeout: %2$ds
                sink: {type: postgres, url: '%4$s', create_tables: true}
              view:
                claim_timeout: %2$ds
                sink: {type: file, path: '%3$s.view'}
              hook:
                claim_timeout: %2$ds
                retry: {max_attempts: 3, initial_delay: 100ms, max_delay: 1s}
                sink: {type: webhook, url: '%5$s', timeout: 1s, secret: whsec_Y3Jhc2gtdGVzdC1ub3QtYS1yZWFsLXNlY3JldA==}
              customers:
                claim_timeout: %2$ds
                retry: {max_attempts: 3, initial_delay: 100ms, max_delay: 1s}
                transform: {route: '.key.id %% %6$d'}
                sink: {type: webhook, endpoints: true, timeout: 1s, allow_addresses: [127.0.0.1]}
              timers:
                claim_timeout: %2$ds
                sink: {type: file, path: '%3$s.timers'}
            """;

    final Proxy toSource;
    final Proxy toTarget;

    private final Jar jar;
    private final Verdict verdict;
    private final int httpPort = Child.freePort();
    private final Path config;
    private volatile Child process;

    /** {@code added} has the sink of each further queue, in YAML. */
    record Sinks(Path file, Database copy, String webhook, Map<String, String> added) {}

    WorkerProcess(Jar jar, Database source, Sinks sinks, Verdict verdict) {
        this.jar = jar;
        this.verdict = verdict;
        toSource = new Proxy(source.port());
        toTarget = new Proxy(sinks.copy().port());
        Database copy = new Database(toTarget.port(), sinks.copy().name());
        StringBuilder yaml = new StringBuilder(CONFIG.formatted(
                httpPort, CLAIM_TIMEOUT.toSeconds(), sinks.file(), copy.url(), sinks.webhook(), Customers.COUNT));
        sinks.added()
                .forEach((queue, sink) -> yaml.append("  %s: {claim_timeout: %ds, threads: 4, sink: %s}%n"
                        .formatted(queue, CLAIM_TIMEOUT.toSeconds(), sink)));
        config = jar.config(new Database(toSource.port(), source.name()), yaml.toString());
        process = jar.start(config, "run");
    }

    /** Waits until it runs. It may still be waiting for the source. */
    void awaitLive() {
        Wait.until("a worker starts", () -> !process.process().isAlive() || Jar.answers(httpPort, "/health/live"));
    }

    void awaitReady() {
        Wait.until("a worker is ready", () -> {
            process.requireAlive();
            return Jar.answers(httpPort, "/health/ready");
        });
    }

    /** SIGKILL. */
    void kill() {
        expect(process::requireAlive);
        process.close();
    }

    void start() {
        process = jar.start(config, "run");
        awaitLive();
    }

    void freeze(Duration time) {
        process.signal("STOP");
        Wait.nanos(time.toNanos());
        process.signal("CONT");
    }

    /** SIGTERM, which must end it with exit 0. */
    void stop() {
        expect(process::requireAlive);
        process.process().destroy();
        if (Wait.atMost(Duration.ofSeconds(90), () -> !process.process().isAlive())) {
            expect(process::succeed);
        } else {
            verdict.add(Verdict.Breach.STUCK, "a worker outlived SIGTERM by 90 s");
            process.close();
        }
    }

    private void expect(Runnable check) {
        try {
            check.run();
        } catch (IllegalStateException e) {
            verdict.add(Verdict.Breach.WORKER_DIED, e);
        }
    }

    @Override
    public void close() throws IOException {
        process.close();
        toSource.close();
        toTarget.close();
    }
}
