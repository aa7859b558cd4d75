package dev.rowpost.sink.contract;

import dev.rowpost.testing.Brokers;
import dev.rowpost.tools.peers.RedisServer;
import java.util.Map;

class RedisStreamContractTest extends SinkContract {
    @Override
    Destination openDestination() {
        RedisServer server = Brokers.redis();
        return new BrokerDestination(
                server,
                Map.of("type", "redis", "url", server.url(), "stream", "items", "max_bytes", 1 << 20),
                "max_bytes",
                () -> server.entries("items").stream()
                        .map(entry -> entry.get("event"))
                        .toList());
    }
}
