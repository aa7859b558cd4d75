package dev.rowpost.sink.kafka;

import dev.rowpost.api.SourceQuery;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * The queries on the source's list of the producers that may write for a queue.
 *
 * <p>A claim locks its producer before it sends. If the claim then ends without a commit, or the source crashes, the
 * producer is retired. So a claim that fences the retired producers first is never overtaken by an earlier claim on its
 * lanes. An id is used once, so fencing never disturbs a producer that is in use, however late it comes.
 */
record ProducerRegistry(String queue) {
    /** Adds a producer, which may send only after this transaction has committed. */
    SourceQuery<?> register(UUID producer) {
        return source -> call(source, "SELECT rowpost._register_producer(?, ?::uuid)", producer);
    }

    /** Whether the producer may send for this transaction. If not, it never may again. */
    SourceQuery<Boolean> lock(UUID producer) {
        return source -> !call(source, "SELECT 1 WHERE rowpost._lock_producer(?, ?::uuid)", producer)
                .isEmpty();
    }

    /** Retires the claim's producer, because some of its requests may still be under way. */
    SourceQuery<?> retire(UUID producer) {
        return source -> call(source, "SELECT rowpost._retire_producer(?, ?::uuid)", producer);
    }

    /** The producers to fence before the claim sends anything. */
    SourceQuery<List<UUID>> retired() {
        return source -> call(source, "SELECT rowpost._retired_producers(?)").stream()
                .map(UUID::fromString)
                .toList();
    }

    /** Removes producers that are fenced. */
    SourceQuery<?> remove(List<UUID> producers) {
        Object array = producers.toArray(UUID[]::new);
        return source -> call(source, "SELECT rowpost._remove_producers(?, ?::uuid[])", array);
    }

    private List<String> call(Connection source, String query, Object... further) throws SQLException {
        try (PreparedStatement statement = source.prepareStatement(query)) {
            statement.setString(1, queue);
            for (int i = 0; i < further.length; i++) {
                statement.setObject(i + 2, further[i]);
            }
            List<String> values = new ArrayList<>();
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    values.add(rows.getString(1));
                }
            }
            return values;
        }
    }
}
