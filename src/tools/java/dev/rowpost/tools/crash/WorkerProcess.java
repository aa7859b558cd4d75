package dev.rowpost.tools.crash;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Jar;
import dev.rowpost.tools.Wait;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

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

    private static final String ADDED_QUEUE = """
              %s:
                claim_timeout: %ds
                threads: 4
                sink: %s
            """;

    private static final Pattern QUEUE_LINE = Pattern.compile("(?m)^  (\\w+):\n");
    private static final String HARMLESS = "    batch_size: 9000\n";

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
                .forEach((queue, sink) -> yaml.append(ADDED_QUEUE.formatted(queue, CLAIM_TIMEOUT.toSeconds(), sink)));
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

    /** Adds or removes a harmless setting of one queue, sends SIGHUP, and waits until the worker has restarted that queue. */
    void reload(Random random) {
        try {
            String yaml = Files.readString(config);
            List<MatchResult> queues = QUEUE_LINE.matcher(yaml).results().toList();
            MatchResult queue = queues.get(random.nextInt(queues.size()));
            String rest = yaml.substring(queue.end());
            String changed = rest.startsWith(HARMLESS) ? rest.substring(HARMLESS.length()) : HARMLESS + rest;
            Path log = Path.of(config + ".log");
            long logged = Files.size(log);
            Path next = Files.writeString(Path.of(config + ".new"), yaml.substring(0, queue.end()) + changed);
            Files.move(next, config, StandardCopyOption.ATOMIC_MOVE);
            process.signal("HUP");
            String done = "Reloaded the configuration: restarted " + queue.group(1);
            if (!Wait.atMost(CrashTest.PATIENCE, () -> textFrom(log, logged).contains(done))) {
                verdict.add(Verdict.Breach.STUCK, "a worker didn't reload the queue " + queue.group(1));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String textFrom(Path file, long position) {
        try (InputStream in = Files.newInputStream(file)) {
            in.skipNBytes(position);
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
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
