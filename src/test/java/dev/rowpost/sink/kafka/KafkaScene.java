package dev.rowpost.sink.kafka;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SourceQuery;
import dev.rowpost.sink.contract.WatchedSink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.peers.KafkaBroker;
import dev.rowpost.worker.SteppedWorker;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.IsolationLevel;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** A captured table, and a topic of one partition for its queue. */
final class KafkaScene implements AutoCloseable {
    static final String SCHEMA = """
            CREATE TABLE items (id bigint PRIMARY KEY, name text);
            SELECT rowpost.create_queue('q', lanes => 4);
            SELECT rowpost.capture('q', 'items')""";

    final KafkaBroker broker = KafkaBroker.shared();
    final TestDatabase db = TestDatabase.migrated().run(SCHEMA);
    final String topic = db.name();

    /** Runs before each call that a sink makes to its batch and each of its queries, such as {@code _lock_producer}, and may give that call's result. */
    @FunctionalInterface
    interface Step {
        @Nullable
        Object before(String method) throws Exception;
    }

    KafkaScene withTopic(Map<String, String> settings) {
        broker.createTopic(topic, 1, settings);
        return this;
    }

    Sink sink(Map<String, ?> options) {
        Map<String, Object> all =
                new HashMap<>(Map.of("type", "kafka", "bootstrap_servers", broker.address(), "topic", topic));
        all.putAll(options);
        return Workers.sink(all);
    }

    SteppedWorker worker(Sink sink) {
        return Workers.open(db, "q", sink);
    }

    /** The same sink, with a step in each of its batches. */
    static Sink watched(Sink sink, Step step) {
        return new WatchedSink(sink, (same, batch) -> same.deliver(watched(Batch.class, batch, step)));
    }

    private static <T> T watched(Class<T> type, T target, Step step) {
        return type.cast(Proxy.newProxyInstance(
                Batch.class.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    Object given = step.before(
                            method.getName().equals("prepareStatement")
                                    ? ((String) arguments[0]).replaceAll(".*rowpost\\.(\\w+).*", "$1")
                                    : method.getName());
                    if (arguments != null && arguments[0] instanceof SourceQuery<?> query) {
                        arguments[0] = (SourceQuery<?>) source -> query.ask(watched(Connection.class, source, step));
                    }
                    try {
                        return given != null ? given : method.invoke(target, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }

    /** What a consumer with default settings reads: each record's {@code op}, or {@code t} for a tombstone, and its key. */
    List<String> all() {
        return read(IsolationLevel.READ_UNCOMMITTED);
    }

    List<String> committed() {
        return read(IsolationLevel.READ_COMMITTED);
    }

    private List<String> read(IsolationLevel isolation) {
        JsonMapper json = JsonMapper.shared();
        return broker.records(topic, isolation).stream()
                .map(record -> (record.value() == null
                                ? "t"
                                : json.readTree(record.value()).get("op").asString())
                        + json.readTree(record.key()).get("id"))
                .toList();
    }

    List<String> statuses() {
        return db.lines("SELECT status, attempts, count(*) FROM rowpost.events GROUP BY 1, 2 ORDER BY 1");
    }

    List<String> outage() {
        return db.lines("SELECT problem FROM rowpost.problems WHERE problem LIKE '%outage%'");
    }

    @Override
    public void close() throws Exception {
        db.close();
    }
}
