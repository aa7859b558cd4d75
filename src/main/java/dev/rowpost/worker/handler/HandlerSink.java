package dev.rowpost.worker.handler;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Event;
import dev.rowpost.api.Handler;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.queue.ClaimLostException;
import dev.rowpost.worker.delivery.SinkCaller;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Calls an application's handler for one event after another. A call that outlasts the claim is interrupted. */
public record HandlerSink(Handler handler) implements Sink {
    private static final Logger LOG = LoggerFactory.getLogger(HandlerSink.class);

    @Override
    public Kind kind() {
        return Kind.STREAM;
    }

    @Override
    public void deliver(Batch batch) {
        InterruptTimer timer = new InterruptTimer(batch.timeLeft());
        try {
            List<Event> events = batch.events();
            for (int i = 0; i < events.size() && (i == 0 || !batch.shouldWrapUp()); i++) {
                batch.answer(i, handle(events.get(i)));
            }
        } finally {
            timer.cancel();
        }
    }

    private Outcome handle(Event event) {
        try {
            handler.handle(event);
            return Outcome.DELIVERED;
        } catch (SinkUnavailableException | ClaimLostException e) {
            throw e;
        } catch (Throwable e) {
            LOG.debug("The handler threw on {}", event, e);
            return SinkCaller.outcomeOf(e);
        }
    }
}
