package dev.rowpost.sink.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.peers.KafkaBroker;
import dev.rowpost.worker.SteppedWorker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Kafka fails a whole transaction for one record. A worker must still blame only what is at fault. */
class KafkaRefusalTest {
    private static final Map<String, String> LOGIN = Map.of(
            "security.protocol", "SASL_PLAINTEXT",
            "sasl.mechanism", "PLAIN",
            "sasl.jaas.config",
                    "org.apache.kafka.common.security.plain.PlainLoginModule required username=rowpost password=\""
                            + KafkaBroker.PASSWORD + "\";");

    @AutoClose
    private final KafkaScene scene = new KafkaScene();

    private final TestDatabase db = scene.db;

    @Test
    void aRecordOverTheTopicsOrTheProducersLimitFailsAlone() {
        scene.withTopic(Map.of("max.message.bytes", "20000"));
        db.run("""
                BEGIN; ALTER TABLE items DISABLE TRIGGER USER; INSERT INTO items VALUES (200, repeat('x', 300000));
                ALTER TABLE items ENABLE TRIGGER USER; COMMIT;
                INSERT INTO items SELECT id, repeat('x', CASE id WHEN 100 THEN 30000 WHEN 300 THEN 2000000 ELSE 1 END)
                FROM generate_series(0, 599) id WHERE id <> 200;
                DELETE FROM items WHERE id IN (100, 200)""");

        scene.worker(scene.sink(Map.of())).drain();

        assertThat(scene.statuses()).containsExactly("failed|1|3", "held|0|1", "processed|0|597");
        assertThat(db.lines("SELECT last_error FROM rowpost.events WHERE status = 'failed' ORDER BY id"))
                .satisfiesExactly(
                        error -> assertThat(error).contains("max.message.bytes"),
                        error -> assertThat(error).contains("max.request.size"),
                        error -> assertThat(error).contains("max.message.bytes"));
        assertThat(scene.committed()).hasSize(597).doesNotHaveDuplicates();
        assertThat(scene.all()).allMatch(record -> record.startsWith("c"));
    }

    /** The first two records share a request, which is over the limit. The last makes the third's request ready too. */
    @Test
    void aNewProducersFirstRequestIsSentAgainAfterARefusal() {
        scene.withTopic(Map.of("max.message.bytes", "10000"));
        // Newer brokers check the first sequence number while a partition is empty.
        db.run("INSERT INTO items VALUES (0)");
        scene.worker(scene.sink(Map.of())).drain();
        db.run(
                "INSERT INTO items SELECT id, repeat('x', CASE id WHEN 4 THEN 24000 ELSE 8000 END) FROM generate_series(1, 4) id");

        scene.worker(scene.sink(Map.of("properties", Map.of("batch.size", "20000", "linger.ms", "200"))))
                .drain();

        assertThat(scene.statuses()).containsExactly("failed|1|1", "processed|0|4");
        assertThat(scene.committed()).containsExactly("c0", "c1", "c2", "c3");
    }

    @Test
    void theProducerGoesOnInItsClaimAfterAnErrorThatIsNotKafkas() {
        scene.withTopic(Map.of());
        db.run("INSERT INTO items VALUES (1), (2)");
        AtomicBoolean first = new AtomicBoolean(true);
        AtomicInteger locked = new AtomicInteger();
        SteppedWorker worker = scene.worker(KafkaScene.watched(scene.sink(Map.of()), method -> {
            if (method.equals("_lock_producer")) {
                locked.incrementAndGet();
            } else if (method.equals("shouldWrapUp") && first.getAndSet(false)) {
                throw new IllegalStateException("between two records");
            }
            return null;
        }));

        assertThat(worker.pass()).isEqualTo(2);

        assertThat(first).isFalse();
        assertThat(locked).hasValue(1);
        assertThat(db.lines("TABLE rowpost._producer")).hasSize(1);
        assertThat(scene.committed()).containsExactly("c1", "c2");
    }

    @Test
    void refusedTimestampsAreAnOutage() {
        scene.withTopic(Map.of("message.timestamp.before.max.ms", "3600000"));
        db.run("INSERT INTO items SELECT generate_series(1, 5)");

        scene.worker(scene.sink(Map.of("properties", Map.of("interceptor.classes", WrongClock.class.getName()))))
                .drain();

        assertThat(scene.statuses()).containsExactly("pending|0|5");
        assertThat(scene.outage()).singleElement().asString().contains("timestamps; check the clocks");
    }

    /** The deadline comes after the delete's acknowledgement, while its tombstone is on its way. */
    @Test
    void deletesThatReachTheDeadlineAreNoOutage() throws Exception {
        scene.withTopic(Map.of());
        KafkaProxy proxy = db.closeLater(new KafkaProxy(scene.broker));
        SteppedWorker worker = scene.worker(KafkaScene.watched(
                scene.sink(Map.of("bootstrap_servers", proxy.address(), "timeout", "2s")),
                method -> method.equals("timeLeft") && proxy.hasStalled() ? Duration.ofMillis(1) : null));
        db.run("INSERT INTO items VALUES (1)");
        await().until(() -> worker.drain() == 1);

        proxy.stallAt(2);
        db.run("DELETE FROM items");
        worker.pass();

        assertThat(proxy.hasStalled()).isTrue();
        assertThat(worker.breakerState("q")).isEqualTo("closed");
        assertThat(scene.statuses()).containsExactly("pending|0|1", "processed|0|1");
    }

    @Test
    void deletesThatWereSentWhenTheClaimMustWrapUpGetTheirTombstonesAndAreMarked() {
        scene.withTopic(Map.of());
        Sink sink = scene.sink(Map.of());
        db.run("INSERT INTO items VALUES (1), (2)");
        scene.worker(sink).drain();
        db.run("DELETE FROM items");
        SteppedWorker worker =
                scene.worker(KafkaScene.watched(sink, method -> method.equals("shouldWrapUp") ? true : null));

        assertThat(worker.pass()).isOne();
        assertThat(worker.pass()).isOne();

        assertThat(scene.all()).containsExactly("c1", "c2", "d1", "t1", "d2", "t2");
    }

    @Test
    void aMissingRightForTransactionsIsNamedWithItsFix() throws Exception {
        scene.withTopic(Map.of());
        String prefix = scene.topic + "-";
        Sink sink = scene.sink(Map.of(
                "bootstrap_servers",
                scene.broker.saslAddress(),
                "properties",
                LOGIN,
                "transactional_id_prefix",
                prefix));
        SteppedWorker worker = scene.worker(sink);
        allow("User:other", AclOperation.WRITE, ResourceType.TRANSACTIONAL_ID, prefix);

        await().untilAsserted(() -> assertThatExceptionOfType(SinkUnavailableException.class)
                .isThrownBy(() -> sink.check(List.of()))
                .withMessageContaining(
                        "--operation Write --transactional-id " + prefix + " --resource-pattern-type prefixed"));
        db.run("INSERT INTO items VALUES (1)");
        worker.drain();
        assertThat(scene.statuses()).containsExactly("pending|0|1");
        assertThat(scene.outage()).singleElement().asString().contains("may not use transactions");

        allow("User:rowpost", AclOperation.WRITE, ResourceType.TRANSACTIONAL_ID, prefix);
        await().until(() -> worker.drain() == 1);
    }

    @Test
    void aTopicThatThisUserMayOnlyDescribeHoldsNoOtherTopicsRecords() throws Exception {
        scene.withTopic(Map.of());
        String closed = "closed_" + scene.topic;
        allow("User:rowpost", AclOperation.DESCRIBE, ResourceType.TOPIC, closed);
        // The broker applies the ACL before the topic, which it was given later.
        scene.broker.createTopic(closed, 1, Map.of());
        db.run("""
                CREATE TABLE %1$s (id bigint PRIMARY KEY); CREATE TABLE %2$s (id bigint PRIMARY KEY);
                SELECT rowpost.capture('q', '%1$s'), rowpost.capture('q', '%2$s');
                INSERT INTO %2$s VALUES (1); INSERT INTO %1$s VALUES (2); INSERT INTO %2$s VALUES (3)""".formatted(closed, scene.topic));

        scene.worker(scene.sink(Map.of(
                        "bootstrap_servers", scene.broker.saslAddress(), "properties", LOGIN, "topic", "{table}")))
                .drain();

        assertThat(scene.committed()).containsExactly("c1", "c3");
        assertThat(db.lines("SELECT last_error FROM rowpost.events WHERE status <> 'processed'"))
                .singleElement()
                .asString()
                .contains("it refuses writes to the topic " + closed);
    }

    private void allow(String user, AclOperation operation, ResourceType type, String prefix) throws Exception {
        try (Admin admin = scene.broker.admin()) {
            admin.createAcls(List.of(new AclBinding(
                            new ResourcePattern(type, prefix, PatternType.PREFIXED),
                            new AccessControlEntry(user, "*", operation, AclPermissionType.ALLOW))))
                    .all()
                    .get();
        }
    }
}
