package dev.rowpost.sink.contract;

import dev.rowpost.tools.peers.KafkaBroker;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class KafkaContractTest extends SinkContract {
    @Override
    Destination openDestination() {
        KafkaBroker broker = KafkaBroker.shared();
        broker.createTopic(db.name(), 3, Map.of());
        return new Destination() {
            @Override
            public Map<String, Object> options() {
                return Map.of("type", "kafka", "bootstrap_servers", broker.address(), "topic", db.name());
            }

            @Override
            public List<JsonNode> read() {
                return broker.records(db.name()).stream()
                        .map(ConsumerRecord::value)
                        .filter(Objects::nonNull)
                        .map(JsonMapper.shared()::readTree)
                        .toList();
            }

            @Override
            public Refusal refusal() {
                return new Refusal('"' + "x".repeat(2 << 20) + '"', "max.request.size", "a size limit");
            }

            @Override
            public AutoCloseable stop() {
                broker.kill();
                return broker::start;
            }

            @Override
            public AutoCloseable freeze() {
                return broker.freeze();
            }
        };
    }
}
