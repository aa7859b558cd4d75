package dev.rowpost.tools.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.Wait;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;

/** Follows a file of JSON Lines, Rowpost's or Debezium's, and notes when each row's id first appears in a whole line. */
final class Tail implements AutoCloseable {
    /** What comes before a row's id in either's JSON. */
    static final String MARK = "\"after\":{\"id\":";

    private final Path file;
    private final CompletableFuture<Void> reader;
    private long[] arrivals = new long[1024];
    private volatile int distinct;
    private volatile long firstAt;
    private volatile long lastAt;
    private volatile boolean closed;

    Tail(Bench bench) throws IOException {
        file = Files.createFile(bench.scratch().path("events.jsonl"));
        reader = CompletableFuture.runAsync(this::follow, task -> new Thread(task, "tail").start());
    }

    Path file() {
        return file;
    }

    /** Waits for rows that have all been written. */
    void await(int count) {
        await(count, () -> {});
    }

    /** Waits for rows from a process that must go on running. */
    void await(int count, Child writer) {
        await(count, writer::requireAlive);
    }

    /** It gives up after two minutes without a new row. */
    private void await(int count, Runnable check) {
        int seen = -1;
        while (distinct > seen && distinct < count) {
            seen = distinct;
            Wait.atMost(Duration.ofMinutes(2), () -> {
                check.run();
                return distinct >= count || reader.isDone();
            });
        }
        if (reader.isDone()) {
            reader.join();
        }
        Round.requireAll(count, distinct);
    }

    /** By {@link System#nanoTime}. */
    synchronized long arrivalOf(int id) {
        return arrivals[id];
    }

    synchronized boolean has(int id) {
        return id < arrivals.length && arrivals[id] != 0;
    }

    /** How many different rows have arrived. */
    int count() {
        return distinct;
    }

    long lastArrival() {
        return lastAt;
    }

    /** Rows a second, from the first line to the last. */
    double rate() {
        return distinct * 1e9 / Math.max(1, lastAt - firstAt);
    }

    private void follow() {
        byte[] buffer = new byte[256 * 1024];
        int held = 0;
        try (InputStream in = Files.newInputStream(file)) {
            while (!closed) {
                int read = in.read(buffer, held, buffer.length - held);
                if (read <= 0) {
                    Wait.nanos(400_000);
                    continue;
                }
                String text = new String(buffer, 0, held + read, ISO_8859_1);
                int whole = text.lastIndexOf('\n') + 1;
                note(text, whole, System.nanoTime());
                held = text.length() - whole;
                System.arraycopy(buffer, whole, buffer, 0, held);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private synchronized void note(String text, int end, long now) {
        int fresh = 0;
        for (int at = text.indexOf(MARK); at >= 0 && at < end; at = text.indexOf(MARK, text.indexOf('\n', at))) {
            int id = Integer.parseInt(text, at + MARK.length(), text.indexOf(',', at), 10);
            if (id >= arrivals.length) {
                arrivals = Arrays.copyOf(arrivals, id * 2);
            }
            if (arrivals[id] == 0) {
                arrivals[id] = now;
                fresh++;
            }
        }
        if (fresh > 0) {
            firstAt = distinct == 0 ? now : firstAt;
            lastAt = now;
            distinct += fresh;
        }
    }

    @Override
    public void close() throws IOException {
        closed = true;
        reader.join();
        Files.delete(file);
    }
}
