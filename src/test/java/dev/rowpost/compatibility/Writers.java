package dev.rowpost.compatibility;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** The application: two threads that insert, update and delete rows of {@code items} until they are closed. */
final class Writers implements AutoCloseable {
    /** Limits the load to what the workers can deliver in a few seconds. Nothing depends on its length. */
    private static final int PAUSE_MILLIS = 40;

    private final List<CompletableFuture<Void>> threads;
    private volatile boolean closed;

    /** The writers update the keys from 1 to {@code sharedKeys}, and insert and delete keys of their own. */
    Writers(TestDatabase database, int sharedKeys) {
        threads = IntStream.of(1, 2)
                .mapToObj(number -> {
                    Session session = database.session();
                    return CompletableFuture.runAsync(
                            () -> write(session, number, sharedKeys), task -> new Thread(task).start());
                })
                .toList();
    }

    private void write(Session session, int number, int sharedKeys) {
        Random random = new Random(number);
        for (int ownKey = number * 1_000_000; !closed; ownKey++) {
            session.run("UPDATE items SET version = version + 1 WHERE id = ?", 1 + random.nextInt(sharedKeys));
            switch (ownKey % 4) {
                case 0, 1 -> session.run("INSERT INTO items (id) VALUES (?)", ownKey);
                case 2 -> session.run("DELETE FROM items WHERE id = ?", ownKey - 1);
                default -> session.run("BEGIN; INSERT INTO items (id) VALUES (" + ownKey + "); ROLLBACK");
            }
            Wait.millis(PAUSE_MILLIS);
        }
    }

    /** Throws if any write has failed. */
    @Override
    public void close() {
        closed = true;
        threads.forEach(CompletableFuture::join);
    }
}
