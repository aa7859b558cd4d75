package dev.rowpost.sink.handler;

import dev.rowpost.api.Ending;
import dev.rowpost.api.Event;
import java.sql.Connection;
import java.util.List;
import java.util.function.Consumer;

/** A transactional handler that wants to know what became of its writes. */
@FunctionalInterface
public interface EndingHandler {
    /** Each action that it adds runs once: when this event's writes are undone, or else when the claim has ended. */
    void handle(Event event, Connection connection, List<Consumer<Ending>> afterEnd) throws Exception;
}
