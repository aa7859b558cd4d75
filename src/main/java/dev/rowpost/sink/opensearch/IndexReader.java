package dev.rowpost.sink.opensearch;

import dev.rowpost.api.CopyReader;
import dev.rowpost.api.Row;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.api.Table;
import dev.rowpost.sink.JsonComparison;
import dev.rowpost.sink.opensearch.DocumentLocator.Location;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** Reads one table's documents back, for verify. */
final class IndexReader implements CopyReader {

    private final Cluster cluster;
    private final Location location;

    /** The tables in this index. A document that belongs to none of them counts as an extra row of the first. */
    private final List<Location> sharingIndex;

    private final Supplier<Documents> documents;
    private final Scroll scan;
    private final Deque<Entry> found = new ArrayDeque<>();
    private boolean scanned;

    IndexReader(Cluster cluster, Table table, List<Location> locations, Supplier<Documents> documents) {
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
            Scroll.refresh(cluster, location.name());
            return Scroll.requireComplete(cluster.call("GET", path("/_count"), null, Scroll.LIMIT), location.name())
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
            hits.stream().filter(this::isOurs).forEach(hit -> {
                String id = hit.path("_id").asString();
                found.add(new Entry(
                        id, location.ids().keyOf(id, hit.path("_source")).orElse(null)));
            });
        }
        List<Entry> page = new ArrayList<>();
        while (page.size() < limit && !found.isEmpty()) {
            page.add(found.remove());
        }
        return page;
    }

    @Override
    public List<Optional<List<String>>> compare(List<Row> rows) {
        Optional<RebuiltSource> rebuilt = RebuiltSource.of(cluster, location.name());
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
     * Fields that the row lacks don't count, as a pipeline may add them; and an absent field is a null, as in a search.
     */
    private List<String> differences(String row, JsonNode document, Optional<RebuiltSource> rebuilt) {
        if (!document.has("_source")) {
            throw new SinkUnavailableException(
                    "the index " + location.name() + " keeps no _source to compare rows with");
        }
        JsonNode source = document.path("_source");
        return Cluster.JSON.readTree(row).properties().stream()
                .filter(column -> source.has(column.getKey())
                        ? !matches(column, source.get(column.getKey()), rebuilt)
                        : !column.getValue().isNull())
                .map(Map.Entry::getKey)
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
                        "POST", path("/_mget?_source=" + source), Map.of("ids", ids), Scroll.LIMIT)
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
                || !cluster.call("GET", path("/_count"), null, Scroll.LIMIT, "index_not_found_exception")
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
