package dev.rowpost.cli;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Event;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.endpoint.Endpoint;
import dev.rowpost.endpoint.EndpointSink;
import dev.rowpost.event.EventDecoder;
import dev.rowpost.monitor.Json;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.sink.Message;
import dev.rowpost.transform.TransformedEvent;
import dev.rowpost.worker.Assignment;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "preview",
        description = "Prints what a stream sink would be sent for a queue's newest events, and sends nothing.")
final class PreviewCommand extends Subcommand {
    private static final long MAX_EVENT_BYTES = 16 << 20;

    private static final int MAX_LIMIT = 1000;

    @Parameters(index = "0", paramLabel = "QUEUE", description = "A queue of the configuration.")
    private String queue = "";

    @Option(names = "--limit", paramLabel = "N", description = "How many events. Default: 5.")
    private int limit = 5;

    @Mixin
    private final JsonOption json = new JsonOption();

    /** What becomes of one event: it is sent, skipped or failed. */
    private record Preview(
            long seq,
            String outcome,
            Map<String, String> details,
            Map<String, String> headers,
            @Nullable String body) {
        Json toJson() {
            Json object = Json.object().with("seq", seq).with("outcome", outcome);
            for (Map.Entry<String, String> detail : details.entrySet()) {
                object = object.with(detail.getKey(), detail.getValue());
            }
            return body == null ? object : object.with("headers", headers).with("body", body);
        }

        void print(Terminal terminal) {
            terminal.result("# event " + seq + " would be " + outcome);
            details.forEach((name, value) -> terminal.result("# " + name + ": " + value));
            headers.forEach((name, value) -> terminal.result("# header " + name + ": " + value));
            if (body != null) {
                terminal.result(body);
            }
        }
    }

    @Override
    int run(Context context) {
        if (limit < 1 || limit > MAX_LIMIT) {
            throw new ConfigurationException("--limit must be from 1 to " + MAX_LIMIT);
        }
        List<Assignment> assignments = Assignments.read(context.configuration(), List.of(queue));
        List<Preview> previews;
        try {
            Assignment assignment = assignments.get(0);
            if (assignment.isCopy()) {
                throw new ConfigurationException("queue " + queue
                        + " has a copy sink, which is sent rows as they are; `rowpost verify` compares them");
            }
            QueueStore store = QueueStore.open(context.sourceUrl().dataSource(), queue);
            List<ClaimedEvent> events = store.newestEvents(limit, MAX_EVENT_BYTES);
            store.refresh();
            EventDecoder decoder = store.decoder(assignment.settings().quoteBigNumbers(), false);
            previews = events.stream()
                    .map(one -> preview(
                            one.id(),
                            one.raw() == null ? null : one.decode(decoder, store.catalog()),
                            assignment,
                            store))
                    .toList();
        } finally {
            Assignments.close(assignments);
        }
        if (json.wanted()) {
            context.terminal()
                    .json(Json.object()
                            .with(
                                    "events",
                                    previews.stream().map(Preview::toJson).toList()));
        } else if (previews.isEmpty()) {
            context.terminal()
                    .note("Queue " + queue + " has no event, pending or in history. Change a row, and try again.");
        } else {
            previews.forEach(preview -> preview.print(context.terminal()));
        }
        return previews.stream().anyMatch(preview -> preview.outcome().equals("failed")) ? Exit.FOUND : Exit.OK;
    }

    private static Preview preview(long seq, @Nullable Event event, Assignment assignment, QueueStore store) {
        if (event == null) {
            return new Preview(
                    seq, "unknown", Map.of("error", "it is over 16 MB, or has text that UTF-8 lacks"), Map.of(), null);
        }
        Map<String, String> details = new LinkedHashMap<>();
        details.put("source", event.source());
        details.put("op", String.valueOf(event.op().code()));
        try {
            Event sent = assignment.transform().isEmpty()
                    ? event
                    : assignment.transform().get().apply(event).orElse(null);
            if (assignment.sink() instanceof EndpointSink && sent instanceof TransformedEvent message) {
                String route = Message.route(message);
                details.put("route", route);
                Optional<Endpoint> endpoint = store.endpoint(route).filter(found -> found.takes(message));
                if (endpoint.filter(Endpoint::disabled).isPresent()) {
                    throw new EventRejectedException("its endpoint is disabled");
                }
                sent = endpoint.map(message::to).orElse(null);
            }
            if (sent == null) {
                return new Preview(seq, "skipped", details, Map.of(), null);
            }
            Optional<String> destination = assignment.sink().destination(sent);
            if (destination.isEmpty()) {
                return new Preview(seq, "sent", details, Map.of(), sent.json());
            }
            details.put("to", destination.get());
            details.put("key", Message.key(sent));
            return new Preview(seq, "sent", details, Message.headers(sent), sent.json());
        } catch (EventRejectedException e) {
            details.put("error", String.valueOf(e.getMessage()));
            return new Preview(seq, "failed", details, Map.of(), null);
        }
    }
}
