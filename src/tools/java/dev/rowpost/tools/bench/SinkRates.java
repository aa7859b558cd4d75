package dev.rowpost.tools.bench;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.peers.Footprint;
import dev.rowpost.tools.peers.SearchNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** How much of a bare client's rate OpenSearch gets from a backlog. Each run is a fresh process. */
final class SinkRates {

    static final String BARE = "Bare client";

    private static final String INDEX = """
            {"settings": {"number_of_replicas": 0},
             "mappings": {"properties": {"id": {"type": "long"}, "sku": {"type": "keyword"}, "price": {"type": "double"},
               "stock": {"type": "integer"}, "updated_at": {"type": "date"}, "description": {"type": "text"}}}}""";

    private SinkRates() {}

    /** Sends so many events to a new index of this name, and returns the seconds that it took. */
    @FunctionalInterface
    private interface Loader {
        double load(String name, int count) throws Exception;
    }

    static void openSearch(Bench bench) throws Exception {
        try (SearchNode node = new SearchNode(Footprint.FULL, Map.of())) {
            int count = bench.scaled(500_000);
            String sink = "{type: opensearch, url: '" + node.url() + "', index: %s}";
            bench.compare(
                    build -> toSearch(node, count, (index, share) -> drain(build, sink.formatted(index), share)),
                    new Contestant(
                            BARE,
                            toSearch(
                                    node,
                                    count,
                                    (index, share) -> bare(bench, "opensearch", node.url(), index, share))));
        }
    }

    private static Contestant.Trial toSearch(SearchNode node, int count, Loader loader) {
        return round -> {
            node.call("PUT", "/items", INDEX);
            double seconds = loader.load("items", round.share(count));
            Round.requireAll(round.share(count), node.count("items", "{\"match_all\": {}}"));
            node.call("DELETE", "/items", "");
            round.record(metric(count, "OpenSearch"), round.share(count) / seconds);
        };
    }

    static Metric metric(int count, String destination) {
        return Metric.rate("Backlog of " + Rows.SMALL.describe(count) + " to " + destination);
    }

    static double drain(Build build, String sink, int count) throws Exception {
        try (Backlog backlog = Backlog.of(build, Rows.SMALL, count)) {
            return backlog.drain(sink);
        }
    }

    static double bare(Bench bench, String service, String address, String name, int count) throws Exception {
        Path events = bench.shared(List.of("events", count), Path.class, () -> {
            Path file = bench.scratch().path("events.jsonl");
            drain(bench.builds().get(0), Backlog.fileSink(file), count);
            return file;
        });
        Path seconds = bench.scratch().path("seconds");
        List<String> command = List.of(
                Child.JAVA,
                "-Xms2g",
                "-Xmx2g",
                "-XX:+UseParallelGC",
                "-cp",
                System.getProperty("java.class.path"),
                BareClient.class.getName(),
                service,
                address,
                name,
                events.toString(),
                seconds.toString());
        try (Child child = new Child(command, bench.scratch().path("bare.log"))) {
            child.succeed();
        }
        return Double.parseDouble(Files.readString(seconds));
    }
}
