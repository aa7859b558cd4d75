package dev.rowpost.tools.crash;

import dev.rowpost.tools.peers.Footprint;
import dev.rowpost.tools.peers.SearchNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The index of the queue {@code opensearch}, on a node of its own. An index has no triggers, so it is watched by reading it. */
final class SearchIndex implements SinkServer {
    /** How many keys one look reads, besides the hot ones. */
    private static final int SWEEP = 300;

    /** A killed node replays its translog, so a small one keeps a restart short. */
    private static final String INDEX = """
            {"settings": {"number_of_shards": 1, "number_of_replicas": 0, "refresh_interval": "10s", "translog.flush_threshold_size": "8mb"},
             "mappings": {"properties": {"id": {"type": "long"}, "version": {"type": "long"}, "note": {"type": "keyword"}}}}""";

    private final SearchNode node = new SearchNode(Footprint.SMALL, Map.of());
    private final int highestKey;
    private final List<List<Delivery>> histories = new ArrayList<>(List.of(new ArrayList<>()));
    private final Map<Long, Long> lastSeen = new HashMap<>();
    private final Set<Long> loadedDirectly = new HashSet<>();
    private int sweptTo;

    SearchIndex(int highestKey) {
        this.highestKey = highestKey;
        node.call("PUT", "/items", INDEX);
    }

    @Override
    public String sink() {
        return "{type: opensearch, url: '%s', index: items}".formatted(node.url());
    }

    /** A read can see a write that isn't durable or acknowledged yet, so a new history begins. */
    @Override
    public synchronized void crash() {
        node.kill();
        histories.add(new ArrayList<>());
        lastSeen.clear();
        node.start();
    }

    @Override
    public AutoCloseable freeze() {
        return node.freeze();
    }

    /** Reads the hot keys and the next stretch of the others, and records each that has changed. */
    @Override
    public synchronized void look() {
        long[] keys = LongStream.concat(
                        LongStream.rangeClosed(1, Writer.HOT), LongStream.rangeClosed(sweptTo + 1, sweptTo + SWEEP))
                .toArray();
        sweptTo = sweptTo + SWEEP < highestKey ? sweptTo + SWEEP : 0;
        List<Delivery> history = histories.get(histories.size() - 1);
        for (JsonNode document : node.call("POST", "/items/_mget", "{\"ids\":" + Arrays.toString(keys) + "}")
                .required("docs")) {
            long key = Long.parseLong(document.required("_id").stringValue());
            if (document.path("found").asBoolean(false)) {
                long version = document.required("_source").required("version").longValue();
                if (!Objects.equals(lastSeen.put(key, version), version)) {
                    history.add(new Delivery("", 'u', key, version));
                }
                if (document.required("_version").longValue() == 0) {
                    loadedDirectly.add(key);
                }
            } else if (!document.has("error") && lastSeen.containsKey(key)) {
                history.add(new Delivery("", 'd', key, lastSeen.remove(key)));
            }
        }
    }

    /** The changes that were seen, in one list for each process of the node. */
    synchronized List<List<Delivery>> histories() {
        return List.copyOf(histories);
    }

    /** How many documents were seen with version 0, which only the first load writes. */
    synchronized int loadedDirectly() {
        return loadedDirectly.size();
    }

    /** Every document, as {@code _id|id|version|note}. */
    List<String> documents() {
        node.call("POST", "/items/_refresh", "");
        List<String> documents = new ArrayList<>();
        JsonNode page = node.call("POST", "/items/_search?scroll=5m", "{\"size\": 5000, \"sort\": [\"_doc\"]}");
        while (!page.at("/hits/hits").isEmpty()) {
            for (JsonNode hit : page.at("/hits/hits")) {
                documents.add(Stream.of("/_id", "/_source/id", "/_source/version", "/_source/note")
                        .map(field -> hit.at(field).asString(""))
                        .collect(Collectors.joining("|")));
            }
            page = node.call(
                    "POST",
                    "/_search/scroll",
                    "{\"scroll\": \"5m\", \"scroll_id\": " + page.required("_scroll_id") + "}");
        }
        return documents;
    }

    @Override
    public void close() {
        node.close();
    }
}
