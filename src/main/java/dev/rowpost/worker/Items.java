package dev.rowpost.worker;

import dev.rowpost.api.Op;
import dev.rowpost.event.EventDecoder;
import dev.rowpost.event.RawEvent;
import dev.rowpost.queue.Catalog;
import dev.rowpost.queue.ClaimedEvent;
import java.util.ArrayList;
import java.util.List;

/** Decodes a claim's events, and rejects those that no sink can be given. */
final class Items {
    /** An event is in memory once as it was read, and a sink may need as much again. */
    static final long MAX_EVENT_BYTES =
            Math.min(512L << 20, Runtime.getRuntime().maxMemory() / 3);

    private final EventDecoder decoder;
    private final boolean forCopy;

    Items(Route route, String database) {
        forCopy = route.isCopy();
        decoder = new EventDecoder(route.queue(), database, route.settings().quoteBigNumbers(), forCopy);
    }

    List<Item> of(List<ClaimedEvent> events, Catalog catalog, boolean guilty) {
        List<Item> items = new ArrayList<>(events.size());
        for (ClaimedEvent event : events) {
            items.add(
                    guilty
                            ? Item.rejected(event, "every worker that took this event died or stalled on it")
                            : decode(event, catalog));
        }
        return items;
    }

    private Item decode(ClaimedEvent event, Catalog catalog) {
        RawEvent raw = event.raw();
        if (raw == null) {
            return Item.rejected(
                    event,
                    event.size() > MAX_EVENT_BYTES
                            ? "the event has " + event.size() + " bytes, and this worker takes " + MAX_EVENT_BYTES
                                    + ": a third of its heap (-Xmx), and at most 512 MiB"
                            : "the row has text that can't be converted from the database's encoding to UTF-8");
        }
        if (forCopy && raw.op() == Op.MESSAGE) {
            return Item.rejected(event, "a copy sink takes rows only; emit to a queue that has a stream sink");
        }
        return Item.of(event, decoder.decode(catalog.histories().get(event.captureId()), raw));
    }
}
