package dev.rowpost.sink.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.RepairSteps;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.peers.SearchNode;
import dev.rowpost.worker.SteppedWorker;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class OpenSearchContractTest extends CopySinkContract {
    @Test
    void anIndexThatWasDeletedIsMadeAndFilledAgain() throws Exception {
        Map<String, Object> options = new HashMap<>(destination.options());
        options.put("create_index", true);
        db.run("INSERT INTO items VALUES (1), (2)");
        SteppedWorker worker = Workers.open(db, "q", Workers.sink(options));
        worker.drain();

        SearchNode.shared().call("DELETE", "/" + db.name(), "");
        RepairSteps.finish(db, worker, 1);

        assertThat(destination.read()).hasSize(2);
        assertThat(db.problems()).isEmpty();
    }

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
