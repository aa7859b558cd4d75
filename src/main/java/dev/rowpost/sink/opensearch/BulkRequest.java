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
import java.util.Set;
import java.util.function.Function;
import tools.jackson.core.io.JsonStringEncoder;

/** Some consecutive events of a batch as the lines of one {@code _bulk} call. */
final class BulkRequest {
    /** Elasticsearch 7 never answers a request with thousands of levels, which would stall every key. */
    private static final int MAX_LEVELS = 1000;

    private final DocumentLocator locator;
    private final Function<Table, Documents> documents;
    private final long versionOffset;
    private final IdentityHashMap<Table, ActionPrefix> targets = new IdentityHashMap<>();
    private final BulkBody body = new BulkBody();
    private final List<BulkItem> items = new ArrayList<>();
    private int end;

    /** An event's position in its batch, and the index that it is sent to. */
    record BulkItem(int position, String index) {}

    private record ActionPrefix(String index, RowIds ids, Documents documents, String put, String delete) {}

    /** Takes events while they fit, and always one. An event that can't become a document is answered here. */
    BulkRequest(
            DocumentLocator locator,
            Function<Table, Documents> documents,
            long versionOffset,
            Batch batch,
            int start,
            long maxBytes)
            throws IOException {
        this.locator = locator;
        this.documents = documents;
        this.versionOffset = versionOffset;
        List<Event> events = batch.events();
        for (end = start; end < events.size() && body.size() < maxBytes; end++) {
            long before = body.size();
            try {
                String index = write(events.get(end));
                if (body.size() > maxBytes && !items.isEmpty()) {
                    body.truncate(before);
                    break;
                }
                items.add(new BulkItem(end, index));
            } catch (EventRejectedException e) {
                body.truncate(before);
                batch.fail(end, e.failure());
            } catch (ConfigurationException e) {
                body.truncate(before);
                batch.fail(end, Failures.unfitTemplate(e));
            }
        }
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

    private String write(Event event) throws IOException {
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
        body.write(("\",\"version\":" + (event.seq() + versionOffset) + "}}\n").getBytes(UTF_8));
        if (after != null) {
            writeDocument(target.documents(), after, body);
        }
        return target.index();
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

    /**
     * An equal version overwrites. For a redelivery that changes nothing; and after a reinstall has given a row's new
     * event the number of its old one, refusing it would look just like a redelivery.
     */
    private ActionPrefix target(Table table) {
        String index = locator.indexOf(table);
        String start = "\":{\"_index\":" + Cluster.JSON.writeValueAsString(index)
                + ",\"version_type\":\"external_gte\",\"_id\":\"";
        return new ActionPrefix(
                index, locator.idsOf(table), documents.apply(table), "{\"index" + start, "{\"delete" + start);
    }
}
