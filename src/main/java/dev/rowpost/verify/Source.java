package dev.rowpost.verify;

import dev.rowpost.api.Row;
import dev.rowpost.api.Table;
import dev.rowpost.postgres.Digest;
import dev.rowpost.postgres.KeyRange;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The rows that a copy should hold. A key is its columns' texts. Each call sees what is committed by then. */
interface Source {
    /**
     * A key's current row.
     *
     * @param row the whole row, or only its key if there is none
     * @param version changes with each write of the row; null if there is none
     * @param readable false if a view raises an error for the key. No row of a copy equals such a row.
     */
    record State(Row row, @Nullable String version, boolean readable) {
        State(Row row, @Nullable String version) {
            this(row, version, true);
        }

        /** @param differing the columns in which the copy's row differs, or empty if the copy has none */
        boolean matches(Optional<List<String>> differing) {
            return readable && differing.filter(List::isEmpty).isPresent();
        }
    }

    /**
     * A key's undelivered events.
     *
     * @param first the lowest id among them
     * @param failed whether one has failed, so that they stay until an operator acts
     */
    record Undelivered(long first, boolean failed) {}

    Table table();

    default List<String> keyOf(Row row) {
        return table().key().stream()
                .map(name -> Objects.requireNonNull(row.get(name)))
                .toList();
    }

    /** About how many rows there are, or 0. */
    long estimate();

    /** The range of at most {@code rows} further rows. */
    KeyRange next(@Nullable List<String> after, int rows) throws SQLException;

    Digest digest(KeyRange range, List<String> columns, long limit) throws SQLException;

    List<State> rows(KeyRange range) throws SQLException;

    /** One state for each key. */
    List<State> find(List<List<String>> keys) throws SQLException;

    List<Boolean> contains(List<List<String>> keys) throws SQLException;

    /** How long a change may take to reach the copy without showing in {@link #undelivered}. */
    Duration lag();

    /** Whether a key with this version can change and change back between two checks, with both events delivered. */
    default boolean mayRepeat(@Nullable String version) {
        return false;
    }

    /** Does the work while nothing is delivered. Empty if delivery couldn't be stopped for all that time. */
    default <T> Optional<T> withoutDelivery(SqlSession.Work<T> work) throws SQLException {
        return Optional.of(work.run());
    }

    /** By position, for the keys that have any. */
    Map<Integer, Undelivered> undelivered(List<List<String>> keys) throws SQLException;

    /** How many events up to this one are pending. It falls while a worker makes progress. */
    long pendingUpTo(long event) throws SQLException;
}
