package dev.rowpost.sink.opensearch;

import dev.rowpost.api.Options;
import dev.rowpost.tools.peers.SearchNode;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/** An index name of one test's own on the shared node. Closing it deletes every index that starts so. */
final class SearchFixture implements AutoCloseable {
    final SearchNode node = SearchNode.shared();
    final String name = "t" + UUID.randomUUID().toString().substring(0, 8);

    SearchFixture create(String body) {
        node.call("PUT", "/" + name, body);
        return this;
    }

    OpenSearchSink sink(Map<String, ?> options) {
        Map<String, Object> all = new HashMap<>(options);
        all.putIfAbsent("url", node.url());
        all.putIfAbsent("index", name);
        return new OpenSearchSink(new Options("sink", all));
    }

    /** Each document's JSON by its id. */
    Map<String, String> documents() {
        node.call("POST", "/" + name + "/_refresh", "");
        Map<String, String> documents = new TreeMap<>();
        node.call("GET", "/" + name + "/_search?size=10000", "")
                .at("/hits/hits")
                .forEach(hit -> documents.put(
                        hit.path("_id").asString(), hit.path("_source").toString()));
        return documents;
    }

    @Override
    public void close() {
        node.call("DELETE", "/" + name + "*?expand_wildcards=all", "");
    }
}
