package dev.rowpost.spring;

import dev.rowpost.api.Event;
import dev.rowpost.api.Failure;
import dev.rowpost.api.FailureException;
import dev.rowpost.api.Handler;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Gives an event to each of its queue's listeners that takes it. */
record Dispatcher(List<ListenerMethod> listeners) implements Handler {
    @Override
    public void handle(Event event) throws Exception {
        // All arguments are mapped first, so that no listener runs for an event that then fails on another's type.
        List<Callable<@Nullable Object>> calls = listeners.stream()
                .filter(listener -> listener.takes(event))
                .map(listener -> listener.prepare(event))
                .toList();
        if (calls.isEmpty()) {
            // During a rolling deploy, a newer instance may have one.
            throw new FailureException(Failure.of(Failure.Kind.RETRY, "no @RowpostListener that takes it")
                    .withAdvice("Add one")
                    .withMessage("no @RowpostListener of queue " + event.queue() + " takes "
                            + (event.table() == null ? "type " : "table ") + event.source()));
        }
        for (Callable<@Nullable Object> call : calls) {
            call.call();
        }
    }
}
