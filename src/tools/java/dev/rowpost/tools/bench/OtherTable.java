package dev.rowpost.tools.bench;

import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Inserts single rows into a second table of a copy's queue, and times each from its commit until the copy shows it. */
final class OtherTable {
    static final String TABLE = "CREATE TABLE other (id integer PRIMARY KEY); INSERT INTO other VALUES (0)";
    static final int ROWS_A_SECOND = 50;

    private static final Duration POLL = Duration.ofMillis(4);
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final CompletableFuture<List<Double>> latencies;
    private volatile boolean stopped;

    /** Starts the writes. */
    OtherTable(RunningCopy running) {
        latencies = CompletableFuture.supplyAsync(() -> measure(running), task -> new Thread(task).start());
    }

    /** Ends the writes, waits until the copy has them all, and returns their milliseconds in ascending order. */
    List<Double> stop() {
        stopped = true;
        return latencies.join().stream().sorted().toList();
    }

    private List<Double> measure(RunningCopy running) {
        List<Double> millis = new ArrayList<>();
        NavigableMap<Integer, Long> unseen = new TreeMap<>();
        try (Session source = running.source().session();
                Session copy = running.copy().session()) {
            long start = System.nanoTime();
            int written = 0;
            do {
                if (written == 0 || (!stopped && (System.nanoTime() - start) / 1e9 * ROWS_A_SECOND >= written)) {
                    source.run("INSERT INTO other VALUES (?)", ++written);
                    unseen.put(written, System.nanoTime());
                }
                Wait.nanos(POLL.toNanos());
                if (!unseen.isEmpty()) {
                    if (System.nanoTime() - unseen.firstEntry().getValue() > PATIENCE.toNanos()) {
                        Round.requireAll(written, millis.size());
                    }
                    for (String id : copy.lines("SELECT id FROM other WHERE id >= ?", unseen.firstKey())) {
                        Long committed = unseen.remove(Integer.valueOf(id));
                        if (committed != null) {
                            millis.add((System.nanoTime() - committed) / 1e6);
                        }
                    }
                }
            } while (!stopped || !unseen.isEmpty());
        }
        return millis;
    }
}
