package dev.rowpost.sink.contract;

import dev.rowpost.tools.peers.BrokerServer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A broker that a crash stops, and that refuses a body of 2 MiB. */
record BrokerDestination(
        BrokerServer server, Map<String, Object> options, String sizeLimit, Callable<List<String>> bodies)
        implements Destination {
    @Override
    public List<JsonNode> read() throws Exception {
        return bodies.call().stream().map(JsonMapper.shared()::readTree).toList();
    }

    @Override
    public Refusal refusal() {
        return new Refusal('"' + "x".repeat(2 << 20) + '"', sizeLimit, "a size limit");
    }

    @Override
    public AutoCloseable stop() {
        return server.kill();
    }

    @Override
    public AutoCloseable freeze() {
        return server.freeze();
    }
}
