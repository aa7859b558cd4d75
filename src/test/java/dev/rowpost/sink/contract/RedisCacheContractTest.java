package dev.rowpost.sink.contract;

import dev.rowpost.testing.Brokers;
import dev.rowpost.tools.peers.RedisServer;
import java.util.Map;

class RedisCacheContractTest extends CopySinkContract {
    @Override
    Destination openDestination() {
        RedisServer server = Brokers.redis();
        return new BrokerDestination(
                server,
                Map.of("type", "redis", "url", server.url(), "key", "item:{key}", "max_bytes", 1 << 20),
                "max_bytes",
                () -> server.with(client ->
                        client.keys("item:*").stream().map(client::get).toList()));
    }
}
