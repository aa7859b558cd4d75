package dev.rowpost.tools.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** How long an application is down for {@code cutover --live}. It writes until a moment after it is told to stop. */
final class CutoverTime {
    private static final int TRANSACTIONS_A_SECOND = 500;
    private static final Duration REACTION = Duration.ofSeconds(2);
    private static final String TRANSACTION = """
            WITH sold AS (UPDATE items SET stock = stock + 1, updated_at = now() WHERE id = ? RETURNING id)
            INSERT INTO sales SELECT id, now() FROM sold""";

    private CutoverTime() {}

    static void run(Build build) throws Exception {
        for (int fullSize : List.of(1_000_000, 10_000_000)) {
            int rows = build.bench().scaled(fullSize);
            String title = "From the last write to the exit of cutover --live, " + Rows.SMALL.describe(rows);
            Database source = build.migrated().run(Rows.TABLE).run("CREATE TABLE sales (item bigint, at timestamptz)");
            Rows.SMALL.load(source, rows);
            source.run("INSERT INTO sales SELECT id, updated_at FROM items WHERE id % 10 = 0");
            try (RunningCopy running = RunningCopy.load(build, source, "")) {
                build.bench().measureAlone(new Contestant(build.name(), round -> {
                    round.record(Metric.cost(title + ", told by a line", "s"), cutOver(build, running, rows, true));
                    if (!round.isWarmUp()) {
                        round.record(Metric.cost(title + ", not told", "s"), cutOver(build, running, rows, false));
                    }
                }));
                Rows.requireEqual(source, running.copy(), List.of("items", "sales"));
            }
        }
    }

    private static double cutOver(Build build, RunningCopy running, int rows, boolean sendsLine) throws IOException {
        Path config = build.jar()
                .config(
                        running.source(),
                        "queues: {q: {sink: {type: postgres, url: '%s', create_tables: true}}}"
                                .formatted(running.copy().url()));
        Path log = Files.writeString(Path.of(config + ".log"), "");
        AtomicBoolean writes = new AtomicBoolean(true);
        CompletableFuture<Long> lastWrite = CompletableFuture.supplyAsync(
                () -> write(running.source(), rows, writes), task -> new Thread(task, "writer").start());
        try (Child cutover = build.jar().start(config, "cutover", "q", "--live")) {
            Wait.until("cutover says to stop writes", Duration.ofMinutes(30), () -> {
                cutover.requireAlive();
                return read(log).contains("Stop writes now");
            });
            Wait.nanos(REACTION.toNanos());
            writes.set(false);
            long stopped = lastWrite.join();
            try (OutputStream input = cutover.process().getOutputStream()) {
                input.write((sendsLine ? "\n" : "").getBytes(UTF_8));
            }
            cutover.succeed();
            return (System.nanoTime() - stopped) / 1e9;
        } finally {
            writes.set(false);
        }
    }

    /** Returns the time of its last commit. */
    private static long write(Database source, int rows, AtomicBoolean writes) {
        Random random = new Random();
        long due = System.nanoTime();
        try (Session session = source.session()) {
            while (writes.get()) {
                due += 1_000_000_000 / TRANSACTIONS_A_SECOND;
                Wait.nanos(Math.max(0, due - System.nanoTime()));
                session.run(TRANSACTION, 1 + random.nextInt(rows));
            }
            return System.nanoTime();
        }
    }

    private static String read(Path log) {
        try {
            return Files.readString(log);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
