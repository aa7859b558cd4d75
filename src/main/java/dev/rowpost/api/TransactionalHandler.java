package dev.rowpost.api;

import java.sql.Connection;

/** A {@link Handler} whose writes to the source database commit together with the event's mark: exactly once. */
@FunctionalInterface
public interface TransactionalHandler {
    /**
     * Handles one event. A throw undoes this event's writes alone, and means what it does for a {@link Handler}.
     *
     * @param connection the worker's own, in a READ COMMITTED transaction that the handler can't end
     */
    void handle(Event event, Connection connection) throws Exception;
}
