package dev.rowpost.tools.crash;

import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.time.Duration;
import java.util.Random;

/** Moves money between the {@link Bank}'s two tables, with a statement for each side. One thread calls it. */
final class TransferWriter {
    /** The accounts that small and late transfers contend for. Large ones take the upper half of them too. */
    private static final int BUSY_ACCOUNTS = 200;

    /** In each table, so that a large transfer has 25,000 events. A batch has at most 10,000. */
    private static final int LARGE = 12_500;

    private static final Duration PAUSE_AFTER_LARGE = Duration.ofSeconds(15);

    private final Random random;
    private final Tally tally;
    private final Transactor transactor;
    private long nextLarge = System.nanoTime();

    TransferWriter(Random random, Tally tally, Verdict verdict) {
        this.random = random;
        this.tally = tally;
        transactor = new Transactor(random, tally, verdict);
    }

    /** One in ten closes an account, and moves its balance to the other table. */
    void small(Session source) {
        transfer(source, "small transfers", () -> {
            long amount = random.nextInt(10) == 0 ? close(source) : withdraw(source, busyAccount(), 1);
            add(source, Bank.SAVINGS, busyAccount(), 1, amount);
        });
    }

    /** Other transfers write and commit between its two sides, and between those and its commit. */
    void late(Session source) {
        transfer(source, "late transfers", () -> {
            long amount = withdraw(source, busyAccount(), 1);
            Wait.millis(100 + random.nextInt(700));
            add(source, Bank.SAVINGS, busyAccount(), 1, amount);
            Wait.millis(100 + random.nextInt(700));
        });
    }

    /** Does nothing if one has committed a short time ago. */
    void large(Session source) {
        int first = BUSY_ACCOUNTS / 2;
        if (System.nanoTime() - nextLarge >= 0
                && transfer(
                        source,
                        "large transfers",
                        () -> add(source, Bank.SAVINGS, first, LARGE, withdraw(source, first, LARGE)))) {
            nextLarge = System.nanoTime() + PAUSE_AFTER_LARGE.toNanos();
        }
    }

    private boolean transfer(Session source, String kind, Runnable statements) {
        boolean committed = transactor.run(source, statements);
        tally.add(kind, committed ? 1 : 0);
        return committed;
    }

    /** Takes the same amount from each of these accounts, and returns it. Its wide range keeps two errors from cancelling out. */
    private long withdraw(Session source, int first, int count) {
        long amount = 1L + random.nextInt(1_000_000);
        add(source, Bank.CHECKING, first, count, -amount);
        return amount;
    }

    /** Returns the balance that the account had. */
    private long close(Session source) {
        return source.number(
                "WITH gone AS (DELETE FROM %s WHERE id = ? RETURNING balance) SELECT coalesce(sum(balance), 0) FROM gone"
                        .formatted(Bank.CHECKING),
                busyAccount());
    }

    /** Adds the amount to each of these accounts, and opens those that are missing. */
    static void add(Session session, String table, int first, int count, long amount) {
        session.run("""
                INSERT INTO %s AS account SELECT id, ? FROM generate_series(?, ?) id
                ON CONFLICT (id) DO UPDATE SET balance = account.balance + excluded.balance""".formatted(table), amount, first, first + count - 1);
    }

    private int busyAccount() {
        return 1 + random.nextInt(BUSY_ACCOUNTS);
    }
}
