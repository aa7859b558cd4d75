package dev.rowpost.outbox;

import dev.rowpost.tools.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A session that consumes the queue {@code q}. It knows each event by its type, and remembers its last receipt. */
final class Consumer {
    final Session session;
    private final Map<String, String> receipts = new HashMap<>();

    Consumer(Session session) {
        this.session = session;
    }

    List<String> receive() {
        return receive(100);
    }

    List<String> receive(int most) {
        session.run("SET rowpost.no_lease_search_until_1 = 0"); // On a busy machine any search is slow.
        return session.rows("SELECT source, receipt FROM rowpost.receive('q', ?, '1 hour')", most).stream()
                .map(row -> {
                    String type = Objects.requireNonNull(row.get(0));
                    receipts.put(type, Objects.requireNonNull(row.get(1)));
                    return type;
                })
                .toList();
    }

    long ack(String... types) {
        return call("ack('q', %s)", types);
    }

    /** Calls a function, with these events' receipts in place of the {@code %s}. */
    long call(String function, String... types) {
        String listed = Stream.of(types).map(receipts::get).collect(Collectors.joining(",", "'{", "}'"));
        return session.number("SELECT rowpost." + function.formatted(listed));
    }
}
