package dev.rowpost.sink.postgres;

import dev.rowpost.api.Failure;
import dev.rowpost.postgres.PostgresErrors;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.postgresql.util.ServerErrorMessage;

/** The failures of a change that waits for another row. Each fix drops the constraint that it waits for. */
final class Waits {
    private Waits() {}

    /** Whether another row's event may resolve the error: a foreign key, a unique index or an exclusion. */
    static boolean isConflict(SQLException error) {
        return isConflict(PostgresErrors.state(error));
    }

    static boolean isConflict(String state) {
        return Set.of("23001", "23503", "23505", "23P01").contains(state);
    }

    static Failure forParent(ForeignKeys.Key key) {
        return of(
                "a missing parent row in %s for the foreign key \"%s\""
                        .formatted(key.parent().table(), key.name()),
                "%s lacks the parent row for the foreign key \"%s\""
                        .formatted(key.parent().table(), key.name()),
                "If no event brings it, capture and backfill that table",
                key.dropSql());
    }

    static Failure forChild(ForeignKeys.Key key) {
        return of(
                "a row of %s that still depends on it, by the foreign key \"%s\""
                        .formatted(key.child().table(), key.name()),
                "a row of %s still depends on this one, by the foreign key \"%s\""
                        .formatted(key.child().table(), key.name()),
                "If no event changes that row, repair that table",
                key.dropSql());
    }

    static Failure forValue(Exclusion index) {
        return of(
                "a value of the constraint \"%s\" that another row of %s has".formatted(index.name(), index.table()),
                "another row of %s has this value of the constraint \"%s\"".formatted(index.table(), index.name()),
                "If no event frees it, repair that table",
                index.dropSql());
    }

    static Failure forSwap(Exclusion index, String obstacle) {
        String rest = "swap values of the constraint \"%s\", and none can be moved out of the way, because %s"
                .formatted(index.name(), obstacle);
        return of(
                "rows of " + index.table() + " that " + rest,
                "rows of " + index.table() + " " + rest,
                "Set replica_role: true",
                index.dropSql());
    }

    static Failure forNewParent(ForeignKeys.Key key, String obstacle) {
        String row = "a row of " + key.parent().table();
        String rest =
                "takes over the children of another, by the foreign key \"%s\", and they can't be moved out of the way, because %s"
                        .formatted(key.name(), obstacle);
        return of(row + " that " + rest, row + " " + rest, "Set replica_role: true", key.dropSql());
    }

    /** For a conflict that only the write found. */
    static Failure forError(SQLException error, ForeignKeys keys, List<Exclusion> exclusions) {
        String name = PostgresErrors.fromServer(error)
                .map(ServerErrorMessage::getConstraint)
                .orElse("");
        Optional<String> drop = Stream.concat(
                        keys.keys().stream()
                                .filter(key -> key.name().equals(name))
                                .map(ForeignKeys.Key::dropSql),
                        exclusions.stream()
                                .filter(index -> index.name().equals(name))
                                .map(Exclusion::dropSql))
                .findFirst();
        return TargetErrors.describe(error)
                .withKind(Failure.Kind.AWAITS_ROW)
                .withMessage(PostgresErrors.message(error) + "; this waits for another row's event"
                        + drop.map(sql -> ". If none comes, run there: " + sql).orElse(""))
                .withAdvice("If no other row's event ends the wait, repair the copy")
                .withFix(drop.orElse(null));
    }

    /** The message is the problem in a sentence, followed by the advice and the fix. */
    private static Failure of(String cause, String problem, String advice, String fix) {
        String message = Failure.of(Failure.Kind.AWAITS_ROW, problem)
                .withAdvice(advice)
                .withFix(fix)
                .summary();
        return new Failure(Failure.Kind.AWAITS_ROW, cause, message, advice, fix, Duration.ZERO);
    }
}
