package dev.rowpost.sink.opensearch;

import dev.rowpost.api.CopyReader;
import dev.rowpost.api.Row;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.api.Table;
import dev.rowpost.sink.JsonComparison;
import dev.rowpost.sink.opensearch.DocumentLocator.Location;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** Reads one table's documents back, for verify and repairs. */
final class IndexReader implements CopyReader {

    private final Cluster cluster;
    private final Location location;

    /** The tables in this index. A document that belongs to none of them counts as an extra row of the first. */
    private final List<Location> sharingIndex;

    private final Supplier<Documents> documents;
    private final Supplier<Duration> timeLimit;
    private final Scroll scan;
    private final Deque<Entry> found = new ArrayDeque<>();
    private boolean scanned;

    /** Takes the time for the next request. */
    IndexReader(
            Cluster cluster,
            Table table,
            List<Location> locations,
            Supplier<Documents> documents,
            Supplier<Duration> timeLimit) {
        this.timeLimit = timeLimit;
        this.documents = documents;
        this.cluster = cluster;
        location = locations.stream()
                .filter(other -> other.table().name().equals(table.name()))
                .findAny()
                .orElseThrow();
        sharingIndex = locations.stream()
                .filter(other -> other.index().equals(location.index()))
                .toList();
        scan = new Scroll(cluster, location.name(), table.key());
        scanned = !location.exists();
    }

    @Override
    public long count() {
        if (!exists()) {
            return 0;
        }
        if (sharingIndex.size() == 1) {
            Scroll.refresh(cluster, location.name(), timeLimit.get());
            return Scroll.requireComplete(cluster.call("GET", path("/_count"), null, timeLimit.get()), location.name())
                    .path("count")
                    .asLong();
        }
        long count = 0;
        try (Scroll scroll =
                new Scroll(cluster, location.name(), location.table().key())) {
            for (List<JsonNode> hits = scroll.next(); !hits.isEmpty(); hits = scroll.next()) {
                count += hits.stream().filter(this::isOurs).count();
            }
        }
        return count;
    }

    @Override
    public List<Entry> scan(int limit) {
        while (found.size() < limit && !scanned) {
            List<JsonNode> hits = scan.next();
            scanned = hits.isEmpty();
            found.addAll(entries(hits));
        }
        List<Entry> page = new ArrayList<>();
        while (page.size() < limit && !found.isEmpty()) {
            page.add(found.remove());
        }
        return page;
    }

    @Override
    public Optional<Page> scanFrom(@Nullable List<String> position, int limit) {
        ShardScan.Hits page =
                new ShardScan(cluster, location.name(), location.table().key(), timeLimit).read(position, limit);
        return Optional.of(new Page(entries(page.hits()), page.next()));
    }

    private List<Entry> entries(List<JsonNode> hits) {
        return hits.stream()
                .filter(this::isOurs)
                .map(hit -> {
                    String id = hit.path("_id").asString();
                    return new Entry(
                            id, location.ids().keyOf(id, hit.path("_source")).orElse(null));
                })
                .toList();
    }

    @Override
    public List<Optional<List<String>>> compare(List<Row> rows) {
        Optional<RebuiltSource> rebuilt = RebuiltSource.of(cluster, location.name(), timeLimit.get());
        String source = "true" + (rebuilt.isPresent() ? RebuiltSource.WITH_VECTORS : "");
        return JsonComparison.compare(
                rows,
                documents.get()::json,
                some -> lookUp(some, source),
                (row, json, document) -> isFound(document) && !json.isEmpty()
                        ? Optional.of(differences(json, document, rebuilt))
                        : Optional.empty());
    }

    @Override
    public List<Boolean> contains(List<Row> keys) {
        return lookUp(keys, "false").stream().map(IndexReader::isFound).toList();
    }

    @Override
    public boolean matchesKeysByText() {
        return true;
    }

    /**
     * A field that the row lacks counts only if it once was a column, since a pipeline may add others. An absent field is a null, as in a search.
     */
    private List<String> differences(String row, JsonNode document, Optional<RebuiltSource> rebuilt) {
        if (!document.has("_source")) {
            throw new SinkUnavailableException(
                    "the index " + location.name() + " keeps no _source to compare rows with");
        }
        JsonNode source = document.path("_source");
        Stream<String> changed = Cluster.JSON.readTree(row).properties().stream()
                .filter(column -> source.has(column.getKey())
                        ? !matches(column, source.get(column.getKey()), rebuilt)
                        : !column.getValue().isNull())
                .map(Map.Entry::getKey);
        return Stream.concat(changed, location.table().formerColumns().stream().filter(source::has))
                .toList();
    }

    private static boolean matches(
            Map.Entry<String, JsonNode> column, JsonNode stored, Optional<RebuiltSource> rebuilt) {
        return rebuilt.map(index -> index.matches(column.getKey(), column.getValue(), stored))
                .orElseGet(() -> column.getValue().equals(stored));
    }

    /** Unlike a search, this sees writes that no refresh has shown yet. */
    private List<JsonNode> lookUp(List<Row> rows, String source) {
        if (rows.isEmpty() || !exists()) {
            return Collections.nCopies(rows.size(), MissingNode.getInstance());
        }
        List<String> ids =
                rows.stream().map(row -> location.ids().of(row, null)).toList();
        List<JsonNode> documents = cluster.call(
                        "POST", path("/_mget?_source=" + source), Map.of("ids", ids), timeLimit.get())
                .path("docs")
                .valueStream()
                .toList();
        if (documents.size() != ids.size() || documents.stream().anyMatch(document -> document.has("error"))) {
            throw Scroll.partial(location.name());
        }
        return documents;
    }

    /** A worker may create the index while verify runs. */
    private boolean exists() {
        return location.exists()
                || !cluster.call("GET", path("/_count"), null, timeLimit.get(), "index_not_found_exception")
                        .has("error");
    }

    private static boolean isFound(JsonNode document) {
        return document.path("found").asBoolean(false);
    }

    private boolean isOurs(JsonNode hit) {
        String id = hit.path("_id").asString();
        return sharingIndex.stream()
                .filter(other -> other.ids().matchesFixedParts(id))
                .findAny()
                .orElse(sharingIndex.get(0))
                .equals(location);
    }

    private String path(String action) {
        return "/" + Cluster.segment(location.name()) + action;
    }

    @Override
    public void close() {
        scan.close();
    }
}
