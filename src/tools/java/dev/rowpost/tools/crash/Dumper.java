package dev.rowpost.tools.crash;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Runs {@code pg_dump} on the source again and again. Each dump's output is left unread for some seconds, so it keeps its
 * snapshot and its locks as the dump of a large database would.
 */
final class Dumper {
    private final Rig rig;
    private final Path program;
    private final Random random;
    private final Set<String> seals = ConcurrentHashMap.newKeySet();
    private final AtomicInteger complete = new AtomicInteger();
    private final AtomicInteger cutOff = new AtomicInteger();
    private volatile boolean faultsEnded;

    Dumper(Rig rig, Random random) {
        this.rig = rig;
        this.random = random;
        program = rig.bin.resolve("pg_dump");
    }

    boolean isInstalled() {
        return Files.isExecutable(program);
    }

    /** Runs one dump, and pauses so that the segments it locked can be truncated. */
    void dump() {
        if (isDone()) {
            return;
        }
        int crashes = rig.sourceCrashMarks();
        Optional<String> error = run(Duration.ofMillis(2000 + random.nextInt(10_000)));
        if (error.isEmpty()) {
            complete.incrementAndGet();
        } else if (crashes % 2 == 1 || crashes != rig.sourceCrashMarks()) {
            cutOff.incrementAndGet();
        } else {
            rig.verdict.add(Verdict.Breach.FAILED_DUMP, error.get());
        }
        Wait.atMost(Duration.ofMillis(random.nextInt(10_000)), () -> faultsEnded);
    }

    /** A segment is truncated between two seals, which gives it a new file. */
    void countSeals(Session source) {
        seals.addAll(
                source.lines(
                        "SELECT pg_relation_filenode(relation) FROM rowpost._queue q, rowpost._segments(q, 'pending') WHERE is_sealed"));
    }

    /** Waits until a dump has succeeded and a segment was sealed, which a short run may not have seen yet. */
    void finish() {
        faultsEnded = true;
        if (!Wait.atMost(CrashTest.PATIENCE, this::isDone)) {
            rig.verdict.add(Verdict.Breach.NOT_SEALED, summary());
        }
    }

    String summary() {
        return isInstalled()
                ? "pg_dump: %,d complete dumps, %,d cut off by a crash of the source, %,d segments sealed."
                        .formatted(complete.get(), cutOff.get(), seals.size())
                : "pg_dump: NOT RUN, because this PostgreSQL has none. Give --postgres the bin folder of one that has.";
    }

    private boolean isDone() {
        return faultsEnded && complete.get() > 0 && !seals.isEmpty();
    }

    /** Returns the error, if the dump failed. */
    private Optional<String> run(Duration unread) {
        try {
            // The ledger is the test's own, and grows to millions of rows. A dump fails if one of its tables is
            // dropped or renamed as it starts, and its locks would hold up the migrations.
            Process dump = new ProcessBuilder(
                            program.toString(),
                            "--exclude-table-data=public.ledger",
                            "--exclude-schema=shop",
                            rig.source.url())
                    .start();
            Wait.atMost(unread, () -> !dump.isAlive() || (faultsEnded && !seals.isEmpty()));
            dump.getInputStream().transferTo(OutputStream.nullOutputStream());
            String errors = new String(dump.getErrorStream().readAllBytes(), UTF_8);
            int exit = dump.onExit().join().exitValue();
            return exit == 0
                    ? Optional.empty()
                    : Optional.of(
                            "exit " + exit + ": " + errors.lines().findFirst().orElse(""));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
