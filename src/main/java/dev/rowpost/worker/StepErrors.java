package dev.rowpost.worker;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.FailureException;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.worker.delivery.ErrorLog;

/** What an error means for a step of a repair or a backfill. */
final class StepErrors {
    private StepErrors() {}

    /** A migration's lock, or a deadlock. */
    static boolean passesByItself(Exception error) {
        return PostgresErrors.isBusy(error) || PostgresErrors.state(error).startsWith("40");
    }

    /** Any other message may quote a row. */
    static String causeOf(Exception error) {
        String state = PostgresErrors.state(error);
        if (error instanceof FailureException || error instanceof ConfigurationException) {
            return ErrorLog.asOutage(error).summary();
        } else if (state.matches("(0A|3F|42|53|54|55).*")) {
            return PostgresErrors.message(error);
        }
        return state.isEmpty() ? error.getClass().getSimpleName() : "error " + state;
    }
}
