package dev.rowpost.sink.opensearch;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A scan of an index that keeps no state in the cluster. It reads one shard after another, in the order of
 * {@code _seq_no}, which is unique in a shard and the same in its replicas. A write gives a document a higher number, so
 * the scan of a shard ends at the highest number that it had at first. Otherwise a slow scan of a busy index would never end.
 *
 * @param fields those to fetch of each document
 * @param timeLimit for the next request
 */
record ShardScan(Cluster cluster, String index, List<String> fields, Supplier<Duration> timeLimit) {
    private static final String SEQ_NO = "_seq_no";
    private static final long BEFORE_FIRST = -1;

    /** The next position is null at the end. */
    record Hits(List<JsonNode> hits, @Nullable List<String> next) {}

    /** The documents of a shard whose numbers are above {@code after}, up to {@code last}, and all later shards. */
    private record Position(String indexId, int shard, long after, long last) {
        static Position parse(List<String> texts) {
            return new Position(
                    texts.get(0),
                    Integer.parseInt(texts.get(1)),
                    Long.parseLong(texts.get(2)),
                    Long.parseLong(texts.get(3)));
        }

        List<String> texts() {
            return List.of(indexId, String.valueOf(shard), String.valueOf(after), String.valueOf(last));
        }
    }

    /** It starts over if another index has taken the name meanwhile. */
    Hits read(@Nullable List<String> position, int limit) {
        IndexSettings settings =
                IndexSettings.read(cluster, index, timeLimit.get()).orElse(null);
        if (settings == null) {
            return new Hits(List.of(), null);
        }
        Position at = Optional.ofNullable(position)
                .filter(texts -> texts.get(0).equals(settings.id()))
                .map(Position::parse)
                .orElseGet(() -> {
                    Scroll.refresh(cluster, index, timeLimit.get());
                    return startOf(settings, 0);
                });
        int size = Math.min(limit, Scroll.PAGE);
        Map<String, ?> range = Map.of("range", Map.of(SEQ_NO, Map.of("gt", at.after(), "lte", at.last())));
        List<JsonNode> hits = search(at.shard(), range, "asc", size);
        if (hits.size() == size) {
            return new Hits(
                    hits, new Position(at.indexId(), at.shard(), numberOf(hits.get(size - 1)), at.last()).texts());
        }
        int shard = at.shard() + 1;
        return new Hits(
                hits, shard < settings.shards() ? startOf(settings, shard).texts() : null);
    }

    private Position startOf(IndexSettings settings, int shard) {
        List<JsonNode> newest = search(shard, Map.of("match_all", Map.of()), "desc", 1);
        return new Position(
                settings.id(), shard, BEFORE_FIRST, newest.isEmpty() ? BEFORE_FIRST : numberOf(newest.get(0)));
    }

    private List<JsonNode> search(int shard, Map<String, ?> query, String order, int size) {
        Map<String, ?> search = Map.of(
                "query",
                query,
                "sort",
                Map.of(SEQ_NO, order),
                "size",
                size,
                "_source",
                fields,
                "track_total_hits",
                false);
        String path = "/" + Cluster.segment(index) + "/_search?preference=_shards:" + shard;
        return Scroll.hitsOf(cluster.call("POST", path, search, timeLimit.get()), index);
    }

    private static long numberOf(JsonNode hit) {
        return hit.path("sort").path(0).asLong();
    }
}
