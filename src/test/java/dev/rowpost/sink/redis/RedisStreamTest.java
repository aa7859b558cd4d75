package dev.rowpost.sink.redis;

import static dev.rowpost.sink.ScriptedBatch.UNANSWERED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Event;
import dev.rowpost.api.Sink;
import dev.rowpost.sink.ScriptedBatch;
import dev.rowpost.sink.broker.BrokerFixture;
import dev.rowpost.testing.Brokers;
import dev.rowpost.testing.TestEvents;
import dev.rowpost.tools.Child;
import dev.rowpost.tools.peers.RedisServer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol.Command;

class RedisStreamTest extends BrokerFixture {
    @Test
    void anEntryHasTheIdKeyAndEventAndTheStreamIsTrimmed() throws Exception {
        RedisServer server = Brokers.redis();
        Event row = items.insert(7, "商品");
        Event emitted = transformed(
                TestEvents.emitted("order.placed", "order-1", "[1]"), Map.of("key", "\"k\"", "body", ".payload"));
        Sink sink = sink("redis", server.url(), "stream", "{schema}:{table}", "max_length", 100);

        ScriptedBatch.of(row, emitted).sendTo(sink).assertDelivered();
        assertThat(server.entries("public:items"))
                .containsExactly(Map.of("id", row.id(), "key", "{\"id\":7}", "event", row.json()));
        assertThat(server.entries("outbox:order.placed"))
                .containsExactly(Map.of("id", emitted.id(), "key", "k", "event", "[1]"));

        new ScriptedBatch(IntStream.range(0, 4500).mapToObj(items::insert).toList())
                .sendTo(sink)
                .assertDelivered();
        assertThat(server.entries("public:items"))
                .hasSizeBetween(100, 200)
                .last()
                .extracting(entry -> entry.get("key"))
                .isEqualTo("{\"id\":4499}");
    }

    @Test
    void aRefusedEntryHoldsNoOther() {
        RedisServer server = start("proto-max-bulk-len 1mb", "user eu on >p@ss ~eu +xadd +multi +exec");
        server.with(client -> client.set("secret", "text"));
        Sink sink = sink("redis", server.url(), "stream", "{route}");
        assertThat(outage(sink, "another type", routed(1, "secret"), routed(2, "eu")))
                .containsExactly(UNANSWERED, "DELIVERED");
        assertThat(outage(
                        sink(server, "stream"),
                        "check its size limit",
                        items.insert(1),
                        items.insert(2, "x".repeat(2 << 20)),
                        items.insert(3)))
                .containsExactly("DELIVERED", UNANSWERED, "DELIVERED");

        Sink limited = sink("redis", server.url(), "username", "eu", "password", "p@ss", "stream", "{route}");
        assertThat(outage(limited, "may not run XADD", routed(1, "secret"), routed(2, "eu")))
                .containsExactly(UNANSWERED, "DELIVERED");
        assertThat(advice(limited)).singleElement().asString().startsWith("notice: this user may not read");
        assertOutage(sink("redis", server.url(), "username", "eu", "password", "secret", "stream", "eu"), "WRONGPASS");
    }

    @Test
    void aStreamWithNoIdLeftHoldsNoOther() {
        RedisServer server = Brokers.redis();
        server.with(client ->
                client.sendCommand(Command.XADD, "secret", "18446744073709551615-18446744073709551615", "a", "b"));
        assertThat(outage(
                        sink("redis", server.url(), "stream", "{route}"),
                        "XADD with ERR",
                        routed(1, "secret"),
                        routed(2, "eu")))
                .containsExactly(UNANSWERED, "DELIVERED");
    }

    /** Redis quotes the arguments of a command that it doesn't know. */
    @Test
    void anErrorShowsNoPasswordOrRowData() {
        RedisServer server = start("rename-command AUTH \"\"", "rename-command XADD \"\"", "rename-command MSET \"\"");
        assertOutage(sink("redis", server.url(), "stream", "items", "password", "secret"), "AUTH with ERR");
        assertOutage(sink(server, "stream"), "XADD with ERR");
        assertOutage(sink(server, "key"), "MSET with ERR");
    }

    @ParameterizedTest
    @ValueSource(strings = {"stream", "key"})
    void maxmemoryAndAReadOnlyServerAreOutages(String mode) throws Exception {
        RedisServer server = start();
        Sink sink = sink(server, mode);
        assertSends(sink);
        server.with(client -> client.configSet("maxmemory", "1"));
        assertOutage(sink, "OOM");
        server.with(client -> client.configSet("maxmemory", "0"));
        assertSends(sink);

        server.with(client -> client.replicaof("127.0.0.1", Child.freePort()));
        assertOutage(sink, "READONLY");
        assertThatThrownBy(() -> sink.check(List.of())).hasMessageContaining("it is a replica");
        server.with(Jedis::replicaofNoOne);
        assertSends(sink);
    }

    @ParameterizedTest
    @ValueSource(strings = {"stream", "key"})
    void waitsForReplicas(String mode) throws Exception {
        RedisServer primary = start("repl-diskless-sync-delay 0");
        Sink sink = sink("redis", primary.url(), mode, template(mode), "replicas", 1, "timeout", "2s");
        Sink unhurried = sink("redis", primary.url(), mode, template(mode), "replicas", 1);
        await().untilAsserted(() -> assertOutage(sink, "fewer than 1 of its replicas"));
        assertThat(advice(unhurried)).singleElement().asString().contains("0 are connected");

        RedisServer replica = start("replicaof 127.0.0.1 " + primary.port());
        await().ignoreExceptions().untilAsserted(() -> assertSends(sink));
        assertThat(replica.<Boolean>with(client -> client.exists(template(mode).replace("{key}", "1"))))
                .isTrue();
        assertThat(advice(unhurried)).isEmpty();
        assertThat(advice(sink(primary, mode))).singleElement().asString().contains("a failover can lose it");
    }

    @Test
    void givesUpOnAWriteThatAFrozenServerDoesntRead() throws Exception {
        RedisServer server = start();
        Sink sink = sink("redis", server.url(), "stream", "items", "timeout", "1s");
        await().ignoreExceptions().untilAsserted(() -> assertSends(sink));
        try (AutoCloseable frozen = server.freeze()) {
            assertThat(outage(sink, "didn't answer in time", items.insert(1, "x".repeat(15 << 20))))
                    .containsExactly(UNANSWERED);
        }
    }

    @Test
    void advisesOnSettingsThatLoseWrites() {
        RedisServer server = start("appendfsync everysec", "maxmemory 100mb", "maxmemory-policy allkeys-lru");
        assertThat(advice(sink(server, "stream")))
                .map(line -> line.split(":", 2)[0])
                .containsExactly("warning", "warning");
        assertThat(advice(sink(server, "key")))
                .map(line -> line.split(":", 2)[0])
                .containsExactly("warning", "notice");
        server.with(client -> client.configSet("appendonly", "no"));
        assertThat(advice(sink(server, "key"))).first().asString().startsWith("notice: Redis keeps nothing on disk");
    }

    @Test
    void refusesACluster() {
        Sink sink = sink(start("cluster-enabled yes", "cluster-port " + Child.freePort()), "stream");
        assertThatThrownBy(() -> sink.check(List.of()))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("cluster mode");
    }

    @Test
    void checksCertificatesAndSelectsTheDatabase() throws Exception {
        int port = Child.freePort();
        RedisServer server = start(
                "tls-port " + port,
                "tls-auth-clients no",
                "tls-cert-file " + Brokers.certificate("server.crt"),
                "tls-key-file " + Brokers.certificate("server.key"));
        assertChecksCertificates("redis", "rediss://127.0.0.1:" + port + "/2", "stream", "items");
        assertThat(server.<String>with(client -> client.info("keyspace")))
                .contains("db2:keys=1")
                .doesNotContain("db0");
    }

    private RedisServer start(String... settings) {
        return closeLater(new RedisServer(settings));
    }

    private Sink sink(RedisServer server, String mode) {
        return sink("redis", server.url(), mode, template(mode));
    }

    private static String template(String mode) {
        return mode.equals("key") ? "item:{key}" : "items";
    }
}
