package dev.rowpost.sink.nats;

import static dev.rowpost.sink.ScriptedBatch.UNANSWERED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.Advice;
import dev.rowpost.api.Event;
import dev.rowpost.api.Sink;
import dev.rowpost.sink.ScriptedBatch;
import dev.rowpost.sink.broker.BrokerFixture;
import dev.rowpost.testing.Brokers;
import dev.rowpost.testing.TestEvents;
import dev.rowpost.tools.Child;
import dev.rowpost.tools.peers.NatsServer;
import io.nats.client.Connection;
import io.nats.client.NKey;
import io.nats.client.api.DiscardPolicy;
import io.nats.client.api.MessageInfo;
import io.nats.client.api.RetentionPolicy;
import io.nats.client.api.StorageType;
import io.nats.client.api.StreamInfo;
import io.nats.client.support.JsonParser;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NatsSinkTest extends BrokerFixture {
    private final NatsServer server = Brokers.nats();

    @Test
    void aMessageHasTheEventsIdAndTheTransformsBodyAndHeaders() throws Exception {
        server.createStream(name, stream -> stream);
        Event row = transformed(items.insert(7, "a"), Map.of("body", ".after", "headers", "{name: .after.name}"));
        Event emitted = TestEvents.emitted("order.placed", "order-1", "{}");

        ScriptedBatch.of(row, emitted).sendTo(sink(server, ".{schema}.{table}")).assertDelivered();

        assertThat(server.messages(name))
                .extracting(
                        MessageInfo::getSubject,
                        message -> message.getHeaders().getFirst("Nats-Msg-Id"),
                        message -> message.getHeaders().getFirst("name"),
                        message -> new String(message.getData(), UTF_8))
                .containsExactly(
                        tuple(name + ".public.items", row.id(), "a", "{\"id\":7,\"name\":\"a\"}"),
                        tuple(name + ".outbox.order.placed", emitted.id(), null, emitted.json()));
    }

    @Test
    void aSubjectWithNoStreamHoldsNoOtherWhoeverElseAnswers() throws Exception {
        server.createStream(name, stream -> stream.subjects(name + ".eu"));
        Sink sink = sink("nats", server.url(), "subject", name + ".{route}", "timeout", "2s");
        // On a busy machine the server's answers can miss the short timeout.
        await().untilAsserted(() -> assertThat(
                        outage(sink, "no stream takes its subject", routed(1, "secret"), routed(2, "eu")))
                .containsExactly(UNANSWERED, "DELIVERED"));

        Connection subscriber = closeLater(server.connect());
        subscriber
                .createDispatcher(message -> subscriber.publish(message.getReplyTo(), "{}".getBytes(UTF_8)))
                .subscribe(name + ".*");
        subscriber.flush(Duration.ofSeconds(30));
        await().untilAsserted(
                        () -> assertThat(outage(sink, "didn't answer in time", routed(3, "secret"), routed(4, "eu")))
                                .containsExactly(UNANSWERED, "DELIVERED"));
    }

    @Test
    void aMessageThatAFullStreamRefusedIsNoDuplicateLater() throws Exception {
        server.createStream(name, stream -> stream.maxMessages(1).discardPolicy(DiscardPolicy.New));
        Sink sink = sink(server, "");
        Event second = items.insert(2);
        assertThat(outage(sink, "maximum messages exceeded", items.insert(1), second))
                .containsExactly("DELIVERED", UNANSWERED);

        server.with(streams -> streams.purgeStream(name));
        ScriptedBatch.of(second).sendTo(sink).assertDelivered();
        assertThat(server.messages(name))
                .map(message -> message.getHeaders().getFirst("Nats-Msg-Id"))
                .containsExactly(second.id());
    }

    @Test
    void aBadMessageFailsAlone() throws Exception {
        server.createStream(name, stream -> stream.maximumMessageSize(2000));
        ScriptedBatch batch = ScriptedBatch.of(
                        items.insert(1, "x".repeat(2000)),
                        transformed(items.insert(2, "x".repeat((1 << 20) - 10)), Map.of("body", ".after.name")),
                        transformed(items.insert(3, "all"), Map.of("headers", "{\"nats-rollup\": .after.name}")),
                        transformed(items.insert(4, "商品"), Map.of("headers", "{name: .after.name}")),
                        items.insert(5))
                .sendTo(sink(server, ""));
        assertThat(batch.kinds()).containsExactly("REJECTED", "REJECTED", "REJECTED", "REJECTED", "DELIVERED");
        assertThat(batch.message(0)).contains("max_msg_size");
        assertThat(batch.message(1)).contains("max_payload");
    }

    @Test
    void advisesOnStreamsThatLoseMessages() throws Exception {
        Sink sink = sink(server, "");
        assertThat(advice(sink)).containsExactly("warning: no stream takes the subject " + name);
        server.createStream(
                name,
                stream -> stream.storageType(StorageType.Memory)
                        .retentionPolicy(RetentionPolicy.Interest)
                        .noAck(true));
        assertThat(advice(sink)).hasSize(3).allMatch(line -> line.startsWith("warning: the stream " + name));
        server.with(streams -> streams.deleteStream(name));
        server.createStream(name, stream -> stream);
        assertThat(advice(sink)).singleElement().asString().startsWith("notice").contains("power cut");
    }

    /** The setting came with NATS 2.12, which is newer than the tests' server. */
    @Test
    void advisesAgainstAsyncPersistence() throws Exception {
        List<Advice> advice = new ArrayList<>();
        StreamAdvice.inspect(new StreamInfo(JsonParser.parse("""
                        {"config": {"name": "s", "storage": "file", "persist_mode": "async"}, "state": {}}""")), false, advice);
        assertThat(advice)
                .map(item -> item.severity() + ": " + item.problem())
                .anyMatch(line -> line.startsWith("warning: the stream s has persist_mode async"));
    }

    @Test
    void logsInAndKeepsToItsPermissions(@TempDir Path folder) throws Exception {
        NKey key = NKey.createUser(null);
        NatsServer guarded = closeLater(new NatsServer("""
                no_auth_user: admin
                authorization { users: [{user: admin, password: admin}, {nkey: %s},
                  {user: eu, password: "p@ss", permissions: {publish: "%s.eu"}},
                  {user: deaf, password: deaf, permissions: {subscribe: nothing}}] }""".formatted(new String(key.getPublicKey()), name)));
        guarded.createStream(name, stream -> stream);
        String address = "@127.0.0.1:" + guarded.port();

        Sink limited = sink("nats", "nats://eu:p%40ss" + address, "subject", name + ".{route}");
        assertThat(outage(limited, "may not publish", routed(1, "secret"), routed(2, "eu"), routed(3, "secret")))
                .containsExactly(UNANSWERED, "DELIVERED", UNANSWERED);
        assertOutage(sink("nats", "nats://eu:secret" + address), "refused the login");
        assertOutage(sink("nats", "nats://deaf:deaf" + address, "subject", name), "Subscription to \"_INBOX");
        Path file = Files.writeString(
                folder.resolve("user.creds"),
                io.nats.client.support.JwtUtils.NATS_USER_JWT_FORMAT.formatted("unused", new String(key.getSeed())));
        assertSends(sink("nats", guarded.url(), "subject", name, "credentials_file", file));
    }

    @Test
    void checksCertificatesAndTakesAToken() throws Exception {
        NatsServer secure = closeLater(new NatsServer(
                "allow_non_tls: true",
                "tls { cert_file: \"%s\", key_file: \"%s\" }"
                        .formatted(Brokers.certificate("server.crt"), Brokers.certificate("server.key"))));
        secure.createStream(name, stream -> stream);
        assertChecksCertificates("nats", secure.url().replace("nats:", "tls:"), "subject", name);

        NatsServer guarded = closeLater(new NatsServer("authorization { token: right }"));
        assertOutage(sink("nats", guarded.url(), "token", "right"), "no stream takes its subject");
        assertOutage(sink("nats", guarded.url(), "token", "secret"), "refused the login");
    }

    @Test
    void aClusterThatLosesAStreamsLeaderLosesNoEvent() throws Exception {
        List<String> peers =
                Stream.generate(() -> "127.0.0.1:" + Child.freePort()).limit(3).toList();
        String routes = peers.stream().map(peer -> "\"nats://" + peer + "\"").collect(joining(","));
        List<NatsServer> nodes = IntStream.range(0, 3)
                .mapToObj(i -> closeLater(new NatsServer(
                        "server_name: n" + i,
                        "cluster { name: c, listen: \"" + peers.get(i) + "\", routes: [" + routes + "] }")))
                .toList();
        await().ignoreExceptions().untilAsserted(() -> nodes.get(0).createStream(name, stream -> stream.replicas(3)));
        Sink sink = sink(
                "nats",
                "nats://"
                        + nodes.stream().map(node -> "127.0.0.1:" + node.port()).collect(joining(",")),
                "subject",
                name,
                "timeout",
                "2s");
        List<Event> events = IntStream.range(0, 20).mapToObj(items::insert).toList();
        await().ignoreExceptions()
                .untilAsserted(() ->
                        new ScriptedBatch(events.subList(0, 10)).sendTo(sink).assertDelivered());
        await().ignoreExceptions()
                .untilAsserted(() -> assertThat(advice(sink))
                        .singleElement()
                        .asString()
                        .startsWith("notice")
                        .contains("power cut"));

        int leader = await().ignoreExceptions()
                .until(
                        () -> Integer.parseInt(nodes.get(0)
                                .with(streams -> streams.getStreamInfo(name)
                                        .getClusterInfo()
                                        .getLeader())
                                .substring(1)),
                        any -> true);
        nodes.get(leader).close();

        await().ignoreExceptions()
                .untilAsserted(() -> new ScriptedBatch(events).sendTo(sink).assertDelivered());
        await().ignoreExceptions()
                .untilAsserted(() -> assertThat(nodes.get((leader + 1) % 3).messages(name))
                        .map(message -> message.getHeaders().getFirst("Nats-Msg-Id"))
                        .containsExactlyInAnyOrderElementsOf(
                                events.stream().map(Event::id).toList()));
    }

    private Sink sink(NatsServer to, String suffix) {
        return sink("nats", to.url(), "subject", name + suffix);
    }
}
