package dev.rowpost.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Outcome;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SharingTest {
    @AutoClose
    private final TestDatabase db = TestDatabase.migrated()
            .run("CREATE TABLE t (id int PRIMARY KEY)")
            .run("SELECT rowpost.create_queue('q'), rowpost.capture('q', 't')");

    @Test
    void aWorkerThatMeetsABurstLeavesMostLanesToOthersUntilItsSinkHasProvedFast() throws InterruptedException {
        CompletableFuture<Boolean> delivering = new CompletableFuture<>();
        CompletableFuture<Outcome> answer = new CompletableFuture<>();
        MemorySink slow = MemorySink.stream().answering(event -> {
            delivering.complete(true);
            return answer.join();
        });
        Workers.open(db, "q", slow, Map.of("threads", 1)).start().awaitIdle(Duration.ofSeconds(30));
        db.run("INSERT INTO t SELECT generate_series(1, 1600)");
        delivering.join();
        try {
            assertThat(Workers.open(db, "q", MemorySink.stream()).drain()).isGreaterThan(1400);
        } finally {
            answer.complete(Outcome.DELIVERED);
        }
    }
}
