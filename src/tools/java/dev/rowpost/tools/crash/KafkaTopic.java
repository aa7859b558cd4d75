package dev.rowpost.tools.crash;

import dev.rowpost.tools.peers.Footprint;
import dev.rowpost.tools.peers.KafkaBroker;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.IsolationLevel;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** The topic of the queue {@code kafka}, on a broker of its own. It isn't compacted, so it is the sink's whole history. */
final class KafkaTopic implements SinkServer {
    private static final String TOPIC = "items";

    private final KafkaBroker broker = new KafkaBroker(Footprint.SMALL);

    KafkaTopic() {
        // A killed broker reads its open segments again, so small ones keep a restart short however long the run is.
        broker.createTopic(TOPIC, 4, Map.of("segment.bytes", String.valueOf(8 << 20)));
    }

    @Override
    public String sink() {
        return "{type: kafka, bootstrap_servers: '%s', topic: %s}".formatted(broker.address(), TOPIC);
    }

    @Override
    public void crash() {
        broker.kill();
        broker.start();
    }

    @Override
    public AutoCloseable freeze() {
        return broker.freeze();
    }

    /** Every record that such a consumer reads, tombstones too, in order within each partition. */
    List<Delivery> history(IsolationLevel isolation, Verdict verdict) {
        List<Delivery> history = new ArrayList<>();
        broker.forEachRecord(TOPIC, isolation, record -> {
            try {
                long key = JsonMapper.shared()
                        .readTree(record.key())
                        .required("id")
                        .longValue();
                Delivery delivery = record.value() == null ? Delivery.tombstone(key) : Delivery.parse(record.value());
                if (delivery.key() != key) {
                    verdict.add(Verdict.Breach.UNREADABLE, "it has another row's key: " + record);
                }
                history.add(delivery);
            } catch (JacksonException e) {
                verdict.add(Verdict.Breach.UNREADABLE, record);
            }
        });
        return history;
    }

    @Override
    public void close() {
        broker.close();
    }
}
