package dev.rowpost.tools.bench;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.util.List;

/** Polls {@code items} in a copy. A row has arrived when the first query that shows it has returned. */
final class CopyTail extends Arrivals {
    private static final long PAUSE_MILLIS = 1;

    private final Database copy;

    CopyTail(Database copy) {
        this.copy = copy;
        start();
    }

    @Override
    void follow() {
        try (Session session = copy.session()) {
            // The table starts empty, and a plan from then could read all of it for each poll.
            session.run("SET enable_seqscan = off");
            int firstMissing = 1;
            while (!isClosed()) {
                List<String> ids = session.lines("SELECT id FROM items WHERE id >= ?", firstMissing);
                long now = System.nanoTime();
                note(ids.stream().mapToInt(Integer::parseInt), now);
                while (has(firstMissing)) {
                    firstMissing++;
                }
                Wait.millis(PAUSE_MILLIS);
            }
        }
    }
}
