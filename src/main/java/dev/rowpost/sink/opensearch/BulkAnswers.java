package dev.rowpost.sink.opensearch;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Failure;
import dev.rowpost.api.Op;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.sink.Failures;
import dev.rowpost.sink.http.HttpReply;
import dev.rowpost.sink.opensearch.BulkRequest.BulkItem;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * Turns the items of a {@code _bulk} reply into answers. The reply's status is 200 even if items failed.
 *
 * @param isAbsent asks the index whether it lacks an item's document
 */
record BulkAnswers(Batch batch, long versionOffset, Predicate<BulkItem> isAbsent) {
    /** The default offset, and the step between offsets: more events than an installation will ever number. */
    static final long VERSION_STEP = 1L << 40;

    static final long MAX_OFFSET = 999_999_999_999_999_999L;

    private static final int CONFLICT = 409;
    private static final Pattern STORED_VERSION = Pattern.compile("current version \\[(\\d{1,19})] is higher");
    private static final Pattern UNMAPPED_COLUMN = Pattern.compile("introduction of \\[(.*)] within \\[_doc]");
    private static final Pattern FIELD_LIMIT = Pattern.compile("Limit of total fields \\[(\\d+)]");
    private static final Pattern BROKEN_INDEX =
            Pattern.compile("pipeline with id \\[.*] does not exist|no write index is defined.*");

    /**
     * Answers for each item, and throws afterwards if one shows an outage. The successes come last: the items were
     * written together, so each of them shows that the cluster worked when another failed.
     *
     * @return the version that the index has, by position, for each row of a repair or a backfill that met a higher one
     *     than its own, as after an edit by hand. These get no answer.
     */
    Map<Integer, Long> give(List<BulkItem> items, JsonNode results) {
        Map<Integer, Long> higherVersions = new TreeMap<>();
        Optional<SinkUnavailableException> outage = Optional.empty();
        List<BulkItem> written = new ArrayList<>(items.size());
        for (int i = 0; i < items.size(); i++) {
            BulkItem item = items.get(i);
            boolean isDelete = results.path(i).has("delete");
            JsonNode result = results.path(i).path(isDelete ? "delete" : "index");
            int status = result.path("status").asInt(500);
            JsonNode error = result.path("error");
            if (error.isMissingNode() && (status / 100 == 2 || (isDelete && status == 404))) {
                written.add(item);
                continue;
            }
            Optional<SinkUnavailableException> met = outage(item.index(), error);
            if (met.isEmpty() && status == CONFLICT) {
                conflict(item, error).ifPresent(stored -> higherVersions.put(item.position(), stored));
            } else if (met.isEmpty()) {
                fail(item, status, error);
            } else if (outage.isEmpty()) {
                outage = met;
            }
        }
        written.forEach(item -> batch.answer(item.position(), Outcome.DELIVERED));
        if (outage.isPresent()) {
            throw outage.get();
        }
        return higherVersions;
    }

    private void fail(BulkItem item, int status, JsonNode error) {
        Failure.Kind kind = HttpReply.kindOf(status);
        String type = error.path("type").asString("an error");
        if (kind == Failure.Kind.PROBABLY_REJECTED) {
            batch.fail(
                    item.position(),
                    Failures.rejected(type, "Correct the source row, or change the index's mapping", describe(error)));
        } else {
            batch.fail(
                    item.position(),
                    Failure.of(kind, "HTTP " + status + ", " + type + ", in the index " + item.index())
                            .withMessage(describe(error))
                            .withAdvice("Look at the cluster's health and in its log"));
        }
    }

    /** An error that every event would get. Only reasons that are known to quote no document are passed on. */
    private static Optional<SinkUnavailableException> outage(String index, JsonNode error) {
        String type = error.path("type").asString("");
        String reason = error.path("reason").asString("");
        Matcher column = UNMAPPED_COLUMN.matcher(reason);
        Matcher fieldLimit = FIELD_LIMIT.matcher(describe(error));
        if (type.equals("index_closed_exception")) {
            return Optional.of(Indexes.closed(index));
        }
        String problem;
        String advice = "";
        if (type.equals("strict_dynamic_mapping_exception") && column.find()) {
            problem = "its strict mapping lacks the column " + column.group(1);
            advice = "Add that field";
        } else if (fieldLimit.find()) {
            problem = "it has reached its limit of " + fieldLimit.group(1)
                    + " fields, and each key in a JSON column becomes one";
            advice =
                    "Raise index.mapping.total_fields.limit, or use an index that maps that column as flat_object (in Elasticsearch: flattened)";
        } else if (type.equals("routing_missing_exception")) {
            problem = "its mapping requires _routing, which the sink doesn't send";
            advice = "Use an index that doesn't";
        } else if (type.equals("unavailable_shards_exception")) {
            problem = "HTTP 503, " + type;
        } else if (type.equals("cluster_block_exception")
                || BROKEN_INDEX.matcher(reason).matches()) {
            problem = reason;

        } else {
            return Optional.empty();
        }
        return Optional.of(Failures.outage("the index " + index + " takes no writes: " + problem, advice));
    }

    /**
     * The index holds a higher version. It is ours only if it is that of a later event of this key, which is still
     * queued because a worker died between sending and marking it. A repair's delete has an id from some time ago, so it may
     * also meet the version of a later delete. Returns the version if the event is to overwrite it.
     */
    private OptionalLong conflict(BulkItem item, JsonNode error) {
        Matcher found = STORED_VERSION.matcher(error.path("reason").asString(""));
        if (!found.find()) {
            batch.fail(item.position(), versionConflict().withMessage(describe(error)));
            return OptionalLong.empty();
        }
        long stored = Long.parseLong(found.group(1));
        Op op = batch.events().get(item.position()).op();
        if (batch.isFollowedBy(item.position(), stored - versionOffset) || (op == Op.DELETE && isAbsent.test(item))) {
            batch.answer(item.position(), Outcome.DELIVERED);
            return OptionalLong.empty();
        }
        if (op == Op.READ && stored < MAX_OFFSET) {
            return OptionalLong.of(stored);
        }
        String fix = stored < MAX_OFFSET - VERSION_STEP
                ? "set version_offset: " + (stored / VERSION_STEP + 1) * VERSION_STEP + " on every worker and requeue"
                : "no version_offset is that high, so load a new index";
        long ours = batch.events().get(item.position()).seq() + versionOffset;
        batch.fail(
                item.position(),
                Failures.rejected(
                        "a higher version in the index " + item.index(),
                        "Raise version_offset as its error says, or load a new index",
                        "the index " + item.index() + " holds version " + stored + ", above this event's " + ours
                                + ", from an earlier installation, a restore or another writer; " + fix));
        return OptionalLong.empty();
    }

    static Failure versionConflict() {
        return Failure.of(Failure.Kind.RETRY, "a version conflict")
                .withAdvice("See whether something else writes to the index");
    }

    private static String describe(JsonNode error) {
        String own = error.path("type").asString("error") + ": "
                + error.path("reason").asString("no reason given");
        return error.has("caused_by") ? own + "; " + describe(error.path("caused_by")) : own;
    }
}
