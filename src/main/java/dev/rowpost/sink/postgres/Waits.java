package dev.rowpost.sink.postgres;

import dev.rowpost.api.Outcome;
import dev.rowpost.postgres.PostgresErrors;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.postgresql.util.ServerErrorMessage;

/**
 * The answers for a change that waits for another row. They hold no row data, because {@code problems} shows them if
 * the wait lasts: the cause, and after "run there: " the statement that ends it.
 */
final class Waits {
    private Waits() {}

    /** Whether another row's event may resolve the error: a foreign key, a unique index or an exclusion. */
    static boolean isConflict(SQLException error) {
        return Set.of("23001", "23503", "23505", "23P01").contains(PostgresErrors.state(error));
    }

    static Outcome forParent(ForeignKeys.Key key) {
        return of(
                "%s lacks the parent row for the foreign key \"%s\"; if no event brings it, capture and backfill that table, or"
                        .formatted(key.parent().table(), key.name()),
                key.dropSql());
    }

    static Outcome forChild(ForeignKeys.Key key) {
        return of(
                "a row of %s still depends on this one, by the foreign key \"%s\"; if no event changes that row, repair that table, or"
                        .formatted(key.child().table(), key.name()),
                key.dropSql());
    }

    static Outcome forValue(Exclusion index) {
        return of(
                "another row of %s has this value of the constraint \"%s\"; if no event frees it, repair that table, or"
                        .formatted(index.table(), index.name()),
                index.dropSql());
    }

    static Outcome forSwap(Exclusion index, String obstacle) {
        return of(
                "rows of %s swap values of the constraint \"%s\", and none can be moved out of the way, because %s; set replica_role: true, or"
                        .formatted(index.table(), index.name(), obstacle),
                index.dropSql());
    }

    static Outcome forNewParent(ForeignKeys.Key key, String obstacle) {
        return of(
                "a row of %s takes over the children of another, by the foreign key \"%s\", and they can't be moved out of the way, because %s; set replica_role: true, or"
                        .formatted(key.parent().table(), key.name(), obstacle),
                key.dropSql());
    }

    /** For a conflict that only the write found. */
    static Outcome forError(SQLException error, ForeignKeys keys, List<Exclusion> exclusions) {
        String name = PostgresErrors.fromServer(error)
                .map(ServerErrorMessage::getConstraint)
                .orElse("");
        String cause = PostgresErrors.message(error) + "; this waits for another row's event";
        return Stream.concat(
                        keys.keys().stream()
                                .filter(key -> key.name().equals(name))
                                .map(ForeignKeys.Key::dropSql),
                        exclusions.stream()
                                .filter(index -> index.name().equals(name))
                                .map(Exclusion::dropSql))
                .findFirst()
                .map(drop -> of(cause + ". If none comes,", drop))
                .orElseGet(() -> Outcome.awaitsRow(cause));
    }

    private static Outcome of(String cause, String statement) {
        return Outcome.awaitsRow(cause + " run there: " + statement);
    }
}
