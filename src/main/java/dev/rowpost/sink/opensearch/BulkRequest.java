package dev.rowpost.sink.opensearch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Batch;
import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Event;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Row;
import dev.rowpost.api.Table;
import dev.rowpost.sink.Failures;
import dev.rowpost.sink.RowIds;
import java.io.IOException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import tools.jackson.core.io.JsonStringEncoder;

/** Some consecutive events of a batch as the lines of one {@code _bulk} call. */
final class BulkRequest {
    /** Elasticsearch 7 never answers a request with thousands of levels, which would stall every key. */
    private static final int MAX_LEVELS = 1000;

    private final DocumentLocator locator;
    private final Function<Table, Documents> documents;
    private final IdentityHashMap<Table, ActionPrefix> targets = new IdentityHashMap<>();
    private final BulkBody body = new BulkBody();
    private final List<BulkItem> items = new ArrayList<>();
    private int end;

    /** An event's position in its batch, and the index and the document that it is sent to. */
    record BulkItem(int position, String index, String id) {}

    private record ActionPrefix(String index, RowIds ids, Documents documents, String put, String delete) {}

    private BulkRequest(DocumentLocator locator, Function<Table, Documents> documents) {
        this.locator = locator;
        this.documents = documents;
    }

    /** Takes events while they fit, and always one. An event that can't become a document is answered here. */
    BulkRequest(
            DocumentLocator locator,
            Function<Table, Documents> documents,
            long versionOffset,
            Batch batch,
            int start,
            long maxBytes)
            throws IOException {
        this(locator, documents);
        List<Event> events = batch.events();
        for (end = start; end < events.size() && body.size() < maxBytes; end++) {
            long before = body.size();
            try {
                // An equal version overwrites. For a redelivery that changes nothing; and after a reinstall has given a
                // row's new event the number of its old one, refusing it would look just like a redelivery.
                BulkItem item = write(
                        end, events.get(end), "external_gte", events.get(end).seq() + versionOffset);
                if (body.size() > maxBytes && !items.isEmpty()) {
                    body.truncate(before);
                    break;
                }
                items.add(item);
            } catch (EventRejectedException e) {
                body.truncate(before);
                batch.fail(end, e.failure());
            } catch (ConfigurationException e) {
                body.truncate(before);
                batch.fail(end, Failures.unfitTemplate(e));
            }
        }
    }

    /**
     * Some of these events again, each with the version after the one that the index has for its position. Here an equal
     * version doesn't overwrite, so of two workers that have met the same document only the first replaces it.
     */
    BulkRequest above(Batch batch, Map<Integer, Long> storedVersions) throws IOException {
        BulkRequest again = new BulkRequest(locator, documents);
        again.targets.putAll(targets);
        for (int position : storedVersions.keySet()) {
            long version = Objects.requireNonNull(storedVersions.get(position)) + 1;
            again.items.add(again.write(position, batch.events().get(position), "external", version));
        }
        return again;
    }

    /** The position of the first event that wasn't taken. */
    int end() {
        return end;
    }

    List<BulkItem> items() {
        return items;
    }

    Set<Table> tables() {
        return Set.copyOf(targets.keySet());
    }

    BulkBody body() {
        return body;
    }

    private BulkItem write(int position, Event event, String versionType, long version) throws IOException {
        Table table = event.table();
        Row key = event.key();
        if (table == null || key == null) {
            throw Failures.noRow("an emitted event has no row for the opensearch sink to keep; "
                    + "discard it, and emit to a queue with a stream sink");
        }
        ActionPrefix target = targets.computeIfAbsent(table, this::target);
        Row after = event.after();
        String id = target.ids().of(key, after != null ? after : event.before());
        body.write((after == null ? target.delete() : target.put()).getBytes(UTF_8));
        body.write(JsonStringEncoder.getInstance().quoteAsUTF8(id));
        body.write(("\",\"version_type\":\"" + versionType + "\",\"version\":" + version + "}}\n").getBytes(UTF_8));
        if (after != null) {
            writeDocument(target.documents(), after, body);
        }
        return new BulkItem(position, target.index(), id);
    }

    static void writeDocument(Documents documents, Row row, BulkBody body) throws IOException {
        long start = body.size();
        documents.write(row, body);
        if (body.nestsDeeper(start, MAX_LEVELS)) {
            throw Failures.rejected(
                    "JSON that is nested too deeply",
                    "Flatten the row's JSON, or leave that column out of the capture",
                    "the document is nested more than " + MAX_LEVELS
                            + " levels deep; flatten the row's JSON, or leave that column out of the capture");
        }
        body.write('\n');
    }

    private ActionPrefix target(Table table) {
        String index = locator.indexOf(table);
        String start = "\":{\"_index\":" + Cluster.JSON.writeValueAsString(index) + ",\"_id\":\"";
        return new ActionPrefix(
                index, locator.idsOf(table), documents.apply(table), "{\"index" + start, "{\"delete" + start);
    }
}
