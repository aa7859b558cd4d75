package dev.rowpost.sink.contract;

import dev.rowpost.tools.peers.SearchNode;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

class OpenSearchContractTest extends SinkContract {
    @Override
    Destination openDestination() {
        SearchNode node = SearchNode.shared();
        String index = "/" + db.name();
        node.call("PUT", index, "{\"mappings\":{\"properties\":{\"body\":{\"type\":\"integer\"}}}}");
        db.closeLater(() -> node.call("DELETE", index, ""));
        return new Destination() {
            @Override
            public Map<String, Object> options() {
                return Map.of("type", "opensearch", "url", node.url(), "index", db.name());
            }

            @Override
            public List<JsonNode> read() {
                node.call("POST", index + "/_refresh", "");
                return node.call("GET", index + "/_search?size=1000", "").findValues("_source");
            }

            @Override
            public Refusal refusal() {
                return new Refusal("\"seven\"", "failed to parse field [body]", "mapper_parsing_exception");
            }

            @Override
            public AutoCloseable stop() {
                node.kill();
                return node::start;
            }

            @Override
            public AutoCloseable freeze() {
                return node.freeze();
            }
        };
    }
}
