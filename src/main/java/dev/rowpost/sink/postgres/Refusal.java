package dev.rowpost.sink.postgres;

import dev.rowpost.api.TableName;
import dev.rowpost.postgres.PostgresErrors;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;

/**
 * Why the target has refused a row, by the fields of its error. Some differences are followed only when they refuse one.
 *
 * @param routine the server's function that raised the error
 * @param table the table that the error names, if any
 */
record Refusal(Kind kind, String state, String routine, String constraint, Optional<TableName> table) {
    /** Only an {@code ERROR} has the other fields. */
    enum Kind {
        NONE,
        ERROR,
        /** A row waits for another, by some foreign key, unique index or exclusion constraint. */
        WAIT,
        /** A write could cascade into a table that is no copy, or no longer one. */
        CASCADE
    }

    static final Refusal NONE = new Refusal(Kind.NONE);
    static final Refusal WAIT = new Refusal(Kind.WAIT);
    static final Refusal CASCADE = new Refusal(Kind.CASCADE);

    private Refusal(Kind kind) {
        this(kind, "", "", "", Optional.empty());
    }

    /** {@link #NONE} unless the error is about a value or a constraint. */
    static Refusal of(SQLException error) {
        String state = PostgresErrors.state(error);
        return PostgresErrors.fromServer(error)
                .filter(server -> state.matches("2[23]..."))
                .map(server -> new Refusal(
                        Kind.ERROR,
                        state,
                        Objects.requireNonNullElse(server.getRoutine(), ""),
                        Objects.requireNonNullElse(server.getConstraint(), ""),
                        server.getSchema() == null || server.getTable() == null
                                ? Optional.empty()
                                : Optional.of(new TableName(server.getSchema(), server.getTable()))))
                .orElse(NONE);
    }

    Refusal withoutTable() {
        return new Refusal(kind, state, routine, constraint, Optional.empty());
    }

    boolean isBadValue() {
        return state.startsWith("22")
                || (state.startsWith("23") && routine.matches("domain_check_input|ExecEvalConstraint.*"));
    }

    boolean isTooLarge() {
        return state.matches("2200[13]");
    }

    boolean isNull() {
        return state.equals("23502");
    }

    boolean isConflict() {
        return kind == Kind.WAIT || Waits.isConflict(state);
    }

    boolean isUnknownLabel() {
        return routine.equals("enum_in");
    }

    boolean isMissingPartition() {
        return routine.equals("ExecFindPartition");
    }
}
