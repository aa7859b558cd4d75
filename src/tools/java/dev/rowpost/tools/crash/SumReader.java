package dev.rowpost.tools.crash;

import dev.rowpost.tools.Session;
import dev.rowpost.tools.crash.Verdict.Breach;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/** Reads the copy of the {@link Bank}. A sum other than zero means that it shows part of a transaction, or one without an earlier one. */
final class SumReader {
    /** A copy that is empty or never changes sums to zero too. So a run needs this many reads that saw rows, and different states in them. */
    static final int MIN_READS = 100;

    static final int MIN_STATES = 3;

    /** One statement, so that both tables are read in one snapshot. */
    private static final String READ = """
            SELECT c.accounts + s.accounts, c.total, s.total
            FROM (SELECT count(*), coalesce(sum(balance), 0) FROM %s) c (accounts, total),
                 (SELECT count(*), coalesce(sum(balance), 0) FROM %s) s (accounts, total)""".formatted(Bank.CHECKING, Bank.SAVINGS);

    private record State(long rows, long checking, long savings) {}

    private final Verdict verdict = new Verdict();
    private final Set<State> states = new HashSet<>();
    private long reads;
    private long readsWithRows;
    private long lastChange = System.nanoTime();

    synchronized void read(Session copy) {
        String[] values = copy.text(READ).split("\\|", -1);
        State state = new State(Long.parseLong(values[0]), Long.parseLong(values[1]), Long.parseLong(values[2]));
        reads++;
        if (state.rows() > 0) {
            readsWithRows++;
            if (states.add(state)) {
                lastChange = System.nanoTime();
            }
        }
        if (state.checking() + state.savings() != 0) {
            verdict.add(Breach.PART_OF_TRANSACTION, state);
        }
    }

    synchronized boolean sawChangeWithin(Duration time) {
        return System.nanoTime() - lastChange < time.toNanos();
    }

    synchronized boolean hasSeenEnough() {
        return readsWithRows >= MIN_READS && states.size() >= MIN_STATES;
    }

    /** Call it once, after the last read. */
    synchronized Verdict finish() {
        if (!hasSeenEnough()) {
            verdict.add(Breach.TOO_FEW_READS, summary());
        }
        return verdict;
    }

    synchronized String summary() {
        return "%,d reads, %,d with rows, %,d states".formatted(reads, readsWithRows, states.size());
    }
}
