package dev.rowpost.postgres;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Runs queries on texts that a column's type may refuse, as when two databases give one column different types. */
public final class BadValues {
    /** Returns one result for each item, in a transaction of its own. */
    @FunctionalInterface
    public interface Query<T, A> {
        List<A> ask(List<T> items) throws SQLException;
    }

    private BadValues() {}

    /** Empty if the work failed on such a text. */
    public static <A> Optional<A> attempt(SqlSession.Work<A> work) throws SQLException {
        try {
            return Optional.of(work.run());
        } catch (SQLException e) {
            // A domain has checks, a bad tsvector is a syntax error, and a bad geometry an internal one.
            if (PostgresErrors.state(e).matches("22...|23514|42601|XX000")) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** Halves the items until each bad one is alone, and gives that one to the fallback. */
    public static <T, A> List<A> bisect(List<T> items, Query<T, A> query, Query<T, A> fallback) throws SQLException {
        if (items.isEmpty()) {
            return List.of();
        }
        Optional<List<A>> whole = attempt(() -> query.ask(items));
        if (whole.isPresent()) {
            return whole.get();
        }
        if (items.size() == 1) {
            return fallback.ask(items);
        }
        int half = items.size() / 2;
        List<A> answers = new ArrayList<>(bisect(items.subList(0, half), query, fallback));
        answers.addAll(bisect(items.subList(half, items.size()), query, fallback));
        return answers;
    }
}
