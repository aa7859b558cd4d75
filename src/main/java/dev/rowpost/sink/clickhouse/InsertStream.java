package dev.rowpost.sink.clickhouse;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;

/** Writes any number of rows in little memory. Two inserts may be under way while the next is filled. */
final class InsertStream {
    static final int USUAL_BYTES = 4 << 20;

    /** An insert of this size is likely to be filled, and gets all its room at once. */
    private static final int GROWN_BYTES = 512 << 10;

    private static final int MAX_OPEN_INSERTS = 2;

    private final Supplier<Insert> newInsert;
    private final int insertBytes;
    private final Supplier<Duration> left;

    /** Each waits for an insert that is under way. */
    private final Deque<Runnable> open = new ArrayDeque<>();

    private Insert insert;

    InsertStream(Server server, Target target, long generation, int insertBytes, Supplier<Duration> left) {
        this.insertBytes = insertBytes;
        this.left = left;
        newInsert = () -> new Insert(server, target, generation);
        insert = newInsert.get();
    }

    /** As {@link Insert#add}. */
    void add(Target.Values values, long seq) {
        insert.add(values, seq);
        if (insert.bytes() >= insertBytes) {
            startInsert();
            insert = newInsert.get();
        } else if (insert.bytes() >= GROWN_BYTES) {
            insert.reserve(insertBytes - insert.bytes());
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
