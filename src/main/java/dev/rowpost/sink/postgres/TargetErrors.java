package dev.rowpost.sink.postgres;

import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Failure;
import dev.rowpost.api.FailureException;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.PostgresUrl;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.postgresql.util.ServerErrorMessage;

/** Decides whether an error of the target is caused by one event, or is an outage. */
final class TargetErrors {
    // Connections, logins, transaction state, unsupported features, resources, locks, the operator, I/O, configuration.
    private static final Set<String> OUTAGE_CLASSES =
            Set.of("08", "28", "3D", "3F", "25", "0A", "53", "55", "57", "58", "F0");

    // The rest of classes 42 and XX also comes from reading a bad value, such as a tsvector or a geometry.
    private static final Set<String> OUTAGE_STATES =
            Set.of("42501", "42P01", "42703", "42883", "42804", "42809", "42846", "428C9", "XX001", "XX002");

    private static final Map<String, String> CONSTRAINTS = Map.of(
            "23001", "foreign key", "23503", "foreign key", "23505", "unique", "23514", "check", "23P01", "exclusion");

    private TargetErrors() {}

    static boolean isOutage(SQLException error) {
        String state = PostgresErrors.state(error);
        return PostgresErrors.fromServer(error).isEmpty()
                || OUTAGE_STATES.contains(state)
                || OUTAGE_CLASSES.contains(state.substring(0, 2));
    }

    /** For an error while writing to these copies. */
    static RuntimeException of(SQLException error, PostgresUrl url, Collection<Binding> bindings) {
        if (isOutage(error)) {
            return outage(error, url);
        }
        if (PostgresErrors.state(error).startsWith("40")) {
            return new FailureException(
                    Failure.of(Failure.Kind.RETRY, "SQLSTATE " + PostgresErrors.state(error))
                            .withMessage(PostgresErrors.message(error))
                            .withAdvice("Find the session in the target whose writes conflict with the copy's"),
                    error);
        }
        ServerErrorMessage server = PostgresErrors.fromServer(error).orElseThrow();
        String column = Objects.requireNonNullElse(server.getColumn(), "");
        for (Binding binding : bindings) {
            if (PostgresErrors.state(error).equals("23502")
                    && binding.target().name().table().equals(server.getTable())
                    && binding.columns().values().stream()
                            .noneMatch(sent -> sent.name().equals(column))) {
                return TargetChecks.needsDefault(binding.target(), column);
            }
        }
        return new EventRejectedException(
                describe(error)
                        .withMessage(PostgresErrors.message(error) + " (SQLSTATE " + PostgresErrors.state(error) + ")"),
                error);
    }

    /** The cause and the advice for a refused row. They come from the error's fields, since its text may quote the row. */
    static Failure describe(SQLException error) {
        String state = PostgresErrors.state(error);
        Optional<ServerErrorMessage> server = PostgresErrors.fromServer(error);
        String constraint = server.map(ServerErrorMessage::getConstraint).orElse(null);
        String column = server.map(ServerErrorMessage::getColumn).orElse(null);
        if (state.equals("23502") && column != null) {
            return Failure.of(Failure.Kind.REJECTED, "a null in the column \"" + column + "\"")
                    .withAdvice("Correct the source row, or allow nulls in the target");
        }
        if (CONSTRAINTS.containsKey(state) && constraint != null) {
            return Failure.of(
                            Failure.Kind.REJECTED,
                            "the " + CONSTRAINTS.get(state) + " constraint \"" + constraint + "\"")
                    .withAdvice("Correct the source row, or change that constraint in the target");
        }
        return Failure.of(Failure.Kind.REJECTED, "SQLSTATE " + state)
                .withAdvice("Correct the source row, or change the target's table");
    }

    static SinkUnavailableException outage(SQLException error, PostgresUrl url) {
        boolean locked = PostgresErrors.state(error).equals("55P03");
        String reason = locked
                ? "another session holds a lock on a table or a row of the copy"
                : PostgresErrors.mistake(error).orElseGet(() -> PostgresErrors.message(error));
        return new SinkUnavailableException(
                Failure.of(Failure.Kind.OUTAGE, "the target " + url + ": " + reason)
                        .withAdvice(locked ? "Find it in pg_stat_activity" : ""),
                error);
    }
}
