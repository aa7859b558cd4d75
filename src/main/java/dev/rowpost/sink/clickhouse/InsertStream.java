package dev.rowpost.sink.clickhouse;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;

/** Writes any number of rows in little memory. Two inserts may be under way while the next is filled. */
final class InsertStream {
    private static final int INSERT_BYTES = 4 << 20;
    private static final int MAX_OPEN_INSERTS = 2;

    private final Supplier<Insert> newInsert;
    private final Supplier<Duration> left;

    /** Each waits for an insert that is under way. */
    private final Deque<Runnable> open = new ArrayDeque<>();

    private Insert insert;

    InsertStream(Server server, Target target, long generation, Supplier<Duration> left) {
        this.left = left;
        newInsert = () -> new Insert(server, target, generation);
        insert = newInsert.get();
    }

    /** As {@link Insert#add}. */
    void add(Target.Values values, long seq) {
        insert.add(values, seq);
        if (insert.bytes() >= INSERT_BYTES) {
            startInsert();
            insert = newInsert.get();
            insert.reserve(INSERT_BYTES);
        }
    }

    /** Returns once all rows are stored. */
    void finish() {
        startInsert();
        open.forEach(Runnable::run);
    }

    private void startInsert() {
        if (open.size() == MAX_OPEN_INSERTS) {
            open.remove().run();
        }
        open.add(insert.start(left));
    }
}
