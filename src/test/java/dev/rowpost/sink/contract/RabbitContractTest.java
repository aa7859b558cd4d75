package dev.rowpost.sink.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.testing.Brokers;
import dev.rowpost.tools.peers.RabbitServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

class RabbitContractTest extends SinkContract {
    @Override
    Destination openDestination() throws Exception {
        RabbitServer server = Brokers.rabbit();
        server.createQueue(db.name(), "#", Map.of());
        List<String> taken = new ArrayList<>();
        return new BrokerDestination(
                server,
                Map.of("type", "rabbitmq", "url", server.url(), "exchange", db.name()),
                "max_message_size",
                () -> {
                    server.take(db.name()).forEach(message -> taken.add(new String(message.getBody(), UTF_8)));
                    return taken;
                });
    }
}
