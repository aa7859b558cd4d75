package dev.rowpost.sink.postgres;

import static dev.rowpost.testing.Overrides.overriding;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Event;
import dev.rowpost.api.Row;
import dev.rowpost.api.Sink;
import dev.rowpost.sink.ScriptedBatch;
import dev.rowpost.testing.TestEvents;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A worker is frozen at some step of a delivery, loses its claim, and wakes after its successor has delivered. */
class FenceTest extends Target {
    private static final TestEvents ITEMS = TestEvents.table("public", "items", "id bigint", "name text");

    /** One worker's claim on a lane. */
    private final class Claim {
        private final Sink sink = sink();
        private final long lane;
        private final CompletableFuture<Void> frozen = new CompletableFuture<>();
        private final CompletableFuture<Void> woken = new CompletableFuture<>();
        private volatile boolean lost;
        private Runnable afterConfirming = () -> {};

        Claim(long lane) {
            this.lane = lane;
        }

        void freeze() {
            frozen.complete(null);
            woken.join();
        }

        CompletableFuture<List<String>> deliver(Event... events) {
            ScriptedBatch answers = ScriptedBatch.of(events);
            Batch batch =
                    overriding(Batch.class, answers, Map.of("fences", any -> List.of(lane), "confirmClaim", any -> {
                        if (lost) {
                            throw new IllegalStateException("the claim is lost");
                        }
                        afterConfirming.run();
                        return true;
                    }));
            CompletableFuture<List<String>> result = new CompletableFuture<>();
            new Thread(() -> {
                        try {
                            sink.deliver(batch);
                            result.complete(answers.kinds());
                        } catch (Exception e) {
                            result.completeExceptionally(e);
                        }
                    })
                    .start();
            return result;
        }
    }

    @BeforeEach
    void createTable() {
        db.run("CREATE TABLE items (id bigint PRIMARY KEY, name text)");
    }

    @Test
    void frozenBeforeItWrites() {
        Claim stale = new Claim(1);
        stale.lost = true;
        assertThat(new Claim(1).deliver(ITEMS.update(1, "new")).join()).containsExactly("DELIVERED");

        assertThatThrownBy(stale.deliver(ITEMS.update(1, "old"))::join).hasRootCauseMessage("the claim is lost");
        assertThat(rows("items")).containsExactly("1|new");
    }

    @Test
    void frozenBetweenConfirmingAndCommitting() {
        Claim stale = new Claim(-5_000_000_000L);
        stale.afterConfirming = stale::freeze;
        CompletableFuture<?> late = stale.deliver(ITEMS.insert(1, "old"));
        stale.frozen.join();
        stale.lost = true;

        // The delete finds no row, so only the fence keeps the insert from coming after it.
        assertThat(new Claim(stale.lane).deliver(ITEMS.delete(1)).join()).containsExactly("DELIVERED");
        stale.woken.complete(null);
        assertThatThrownBy(late::join).hasRootCauseMessage("the claim is lost");
        assertThat(rows("items")).isEmpty();
    }

    @Test
    void frozenInMidCopy() {
        Claim stale = new Claim(1);
        Event second = ITEMS.insert(2, "old");
        Row row = second.after();
        Row freezing = overriding(Row.class, row, Map.of("utf8", arguments -> {
            if (arguments[0].equals(1)) {
                stale.freeze();
            }
            return row.utf8((Integer) arguments[0]);
        }));
        CompletableFuture<?> late = stale.deliver(
                ITEMS.insert(1, "old".repeat(50_000)),
                overriding(Event.class, second, Map.of("after", any -> freezing)));
        stale.frozen.join();
        await().until(() ->
                db.number("SELECT count(*) FROM pg_stat_progress_copy WHERE datname = current_database()") == 1);
        stale.lost = true;

        assertThat(new Claim(1).deliver(ITEMS.update(1, "new"), ITEMS.delete(2)).join())
                .containsOnly("DELIVERED");
        stale.woken.complete(null);
        assertThatThrownBy(late::join).hasRootCauseMessage("the claim is lost");
        assertThat(rows("items")).containsExactly("1|new");
    }

    @Test
    void neitherAStaleWorkerNorAnotherLaneEndsTheHolder() {
        Claim holder = new Claim(1);
        holder.afterConfirming = holder::freeze;
        CompletableFuture<List<String>> held = holder.deliver(ITEMS.update(1, "new"));
        holder.frozen.join();

        Claim stale = new Claim(1);
        stale.lost = true;
        assertThatThrownBy(stale.deliver(ITEMS.update(1, "old"))::join).hasRootCauseMessage("the claim is lost");
        assertThat(new Claim(2).deliver(ITEMS.insert(2, "other")).join()).containsExactly("DELIVERED");

        holder.woken.complete(null);
        assertThat(held.join()).containsExactly("DELIVERED");
        assertThat(rows("items")).containsExactly("1|new", "2|other");
    }
}
