package dev.rowpost.queue;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.Record;
import org.jspecify.annotations.Nullable;

/** The parked events of a claim's keys, apart from those that the claim has. */
public record ParkedKeys(Map<Long, List<ParkedKeys.First>> byHash) {
    public static final ParkedKeys NONE = new ParkedKeys(Map.of());

    /**
     * A key's first parked event. For a copy sink a hash can have several, because 1.0 and 1.00 are different rows there.
     *
     * @param keyValues for a copy sink, the key's texts, sorted
     * @param lastToSend for a copy sink, the id of the row's last parked event that has a next attempt
     */
    public record First(
            long id,
            State state,
            List<String> keyValues,
            @Nullable Long lastToSend) {}

    /** Takes the rows of {@code _parked_keys}. */
    static ParkedKeys of(List<Record> rows) {
        return new ParkedKeys(rows.stream()
                .collect(Collectors.groupingBy(
                        row -> row.get("key_hash", Long.class),
                        Collectors.mapping(ParkedKeys::first, Collectors.toList()))));
    }

    private static First first(Record row) {
        return new First(
                row.get("id", Long.class),
                State.ofReason(row.get("reason", String.class)),
                Stream.of(row.get("texts", String[].class))
                        .map(String::valueOf)
                        .sorted()
                        .toList(),
                row.get("last_to_send", Long.class));
    }

    public List<First> of(ClaimedEvent event) {
        return byHash.isEmpty() ? List.of() : byHash.getOrDefault(event.keyHash(), List.of());
    }

    /** Whether an earlier event with this one's hash is parked. */
    public boolean hasEarlier(ClaimedEvent event) {
        List<First> parked = of(event);
        return !parked.isEmpty() && parked.get(0).id() < event.id();
    }
}
