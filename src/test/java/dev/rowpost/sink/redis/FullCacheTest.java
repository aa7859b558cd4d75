package dev.rowpost.sink.redis;

import static dev.rowpost.sink.ScriptedBatch.UNANSWERED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.api.Event;
import dev.rowpost.api.Sink;
import dev.rowpost.sink.ScriptedBatch;
import dev.rowpost.sink.broker.BrokerFixture;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestEvents;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.peers.RedisServer;
import dev.rowpost.worker.SteppedWorker;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** A cache whose server is at maxmemory, and evicts nothing. */
class FullCacheTest extends BrokerFixture {
    /** The user has the permissions that the manual lists. */
    private final RedisServer server = closeLater(new RedisServer(
            "user cache on >right ~item:* ~rowpost:* +watch +multi +exec +mset +del +hgetall +hsetnx +eval +mget"));

    @Test
    void deletesGoThroughAlsoFromANewWorker() throws Exception {
        Sink sink = sink();
        send(sink, items.insert(1), items.insert(2), items.insert(3));
        setMaxMemory(1);

        send(sink, items.delete(1));
        send(sink(), items.delete(2));

        assertThat(keys()).containsExactlyInAnyOrder("item:3", "rowpost:tables");
    }

    @Test
    void aDeletePassesRowsThatWait() throws Exception {
        Sink sink = sink();
        send(sink, items.insert(1));
        setMaxMemory(1);

        assertThat(outage(sink, "OOM", items.insert(2, "secret"), items.delete(1)))
                .containsExactly(UNANSWERED, "DELIVERED");
        assertThat(keys()).containsExactly("rowpost:tables");
    }

    @Test
    void aTruncateMakesRoomForTheRowsAfterIt() {
        TestDatabase db = closeLater(TestDatabase.migrated()).run("""
                CREATE TABLE items (id bigint PRIMARY KEY, name text);
                SELECT rowpost.create_queue('q'); SELECT rowpost.capture('q', 'items');
                INSERT INTO items SELECT n, repeat('x', 4000) FROM generate_series(1, 2500) n""");
        SteppedWorker worker = Workers.open(db, "q", sink());
        worker.drain();
        setMaxMemory(8 << 20);

        db.run("TRUNCATE items; INSERT INTO items VALUES (0)");
        worker.drain();

        assertThat(keys()).containsExactlyInAnyOrder("item:0", "rowpost:tables");
    }

    @Test
    void aFrozenWorkerDeletesNoRowThatItsSuccessorWrote() throws Exception {
        Sink sink = sink();
        send(sink, items.insert(1, "old"));
        setMaxMemory(1);

        // Its first confirmation is for the transaction that Redis refuses.
        assertLosesClaim(sink, items.delete(1), 2, () -> {
            setMaxMemory(0);
            send(sink(), items.insert(1, "new"));
        });

        assertThat(server.<String>with(client -> client.get("item:1"))).contains("new");
    }

    @Test
    void aFrozenWorkerBringsBackNoRowThatItsSuccessorDeleted() {
        assertLosesClaim(sink(), items.insert(1), 1, () -> {
            setMaxMemory(1);
            send(sink(), items.delete(1));
            setMaxMemory(0);
        });

        assertThat(keys()).containsExactly("rowpost:tables");
    }

    @Test
    void anotherTablesKeysAreStillRefused() throws Exception {
        send(sink(), items.insert(1));
        setMaxMemory(1);
        Event other = TestEvents.table("public", "other", "id bigint").delete(1);

        assertThatThrownBy(() -> send(sink(), other)).hasMessageContaining("which hold public.items");
        assertThat(keys()).contains("item:1");
    }

    @Test
    void aUserWhoMayNotRunScriptsIsToldSoOnlyAtMaxmemory() throws Exception {
        server.with(client -> client.aclSetUser("cache", "-eval"));
        send(sink(), items.delete(1));
        setMaxMemory(1);

        assertThat(outage(sink(), "answered EVAL with NOPERM", items.delete(1))).containsExactly(UNANSWERED);
    }

    /** Runs the successor just after the given confirmation, and refuses any later one. */
    private static void assertLosesClaim(Sink sink, Event event, int confirmation, ThrowingCallable successor) {
        AtomicInteger confirmations = new AtomicInteger();
        ScriptedBatch stale = ScriptedBatch.of(event).onConfirm(() -> {
            if (confirmations.incrementAndGet() > confirmation) {
                throw new IllegalStateException("the claim is lost");
            } else if (confirmations.get() == confirmation) {
                assertThatCode(successor).doesNotThrowAnyException();
            }
        });
        assertThatThrownBy(() -> stale.sendTo(sink)).hasMessage("the claim is lost");
    }

    private static void send(Sink sink, Event... events) throws Exception {
        ScriptedBatch.of(events).sendTo(sink).assertDelivered();
    }

    private void setMaxMemory(long bytes) {
        server.with(client -> client.configSet("maxmemory", String.valueOf(bytes)));
    }

    private Set<String> keys() {
        return server.with(client -> client.keys("*"));
    }

    private Sink sink() {
        return sink("redis", server.url(), "username", "cache", "password", "right", "key", "item:{key}");
    }
}
