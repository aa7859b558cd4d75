package dev.rowpost.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.testing.TestDatabase;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class TransactionTest {
    private static final Duration LIMIT = Duration.ofMinutes(1);

    @AutoClose
    private final TestDatabase db = TestDatabase.empty();

    @Test
    void anActionAfterTheEndStillCountsAgainstTheLimitOfConnections() throws Exception {
        SourceConnections one = new SourceConnections(db.dataSource(), share -> 1);
        FutureTask<Boolean> next = new FutureTask<>(() -> Transaction.run(one, LIMIT, "", transaction -> true));
        Thread other = new Thread(next);

        try (Transaction first = Transaction.begin(one, LIMIT, "")) {
            first.afterEnd(ending -> {
                other.start();
                await().until(() -> next.isDone() || other.getState() == Thread.State.WAITING);
                assertThat(next).isNotDone();
            });
            first.commit();
        }

        assertThat(next.get()).isTrue();
    }
}
