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
        int firstKey = number * 1_000_000;
        for (int ownKey = firstKey; !closed; ownKey++) {
            session.run("UPDATE items SET version = version + 1 WHERE id = ?", 1 + random.nextInt(sharedKeys));
            switch (ownKey % 4) {
                case 0, 1 -> session.run("INSERT INTO items (id) VALUES (?)", ownKey);
                case 2 -> session.run("DELETE FROM items WHERE id = ?", ownKey - 1);
                default -> session.run("BEGIN; INSERT INTO items (id) VALUES (" + ownKey + "); ROLLBACK");
            }
            // The pause grows, so that the workers catch up however slow the machine is.
            Wait.millis(10 + (ownKey - firstKey) / 3);
        }
    }

    /** Throws if any write has failed. */
    @Override
    public void close() {
        closed = true;
        threads.forEach(CompletableFuture::join);
    }
}
