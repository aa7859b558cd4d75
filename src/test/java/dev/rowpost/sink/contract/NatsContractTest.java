package dev.rowpost.sink.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.testing.Brokers;
import dev.rowpost.tools.peers.NatsServer;
import java.util.Map;

class NatsContractTest extends SinkContract {
    @Override
    Destination openDestination() throws Exception {
        NatsServer server = Brokers.nats();
        server.createStream(db.name(), stream -> stream);
        return new BrokerDestination(
                server,
                Map.of("type", "nats", "url", server.url(), "subject", db.name()),
                "max_payload",
                () -> server.messages(db.name()).stream()
                        .map(message -> new String(message.getData(), UTF_8))
                        .toList());
    }

    @Override
    boolean dropsDuplicates() {
        return true;
    }
}
