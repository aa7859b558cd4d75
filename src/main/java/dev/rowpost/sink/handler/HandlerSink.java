package dev.rowpost.sink.handler;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Failure;
import dev.rowpost.api.Handler;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Calls an application's handler for one event after another. A call that outlasts the claim is interrupted. */
public final class HandlerSink implements Sink {
    private final Handler handler;

    /** A call can ignore the interrupt, as in a socket read. Its claim then ends, and another thread gets its key. */
    private final Set<Long> busyKeys;

    public HandlerSink(Handler handler) {
        this(handler, ConcurrentHashMap.newKeySet());
    }

    HandlerSink(Handler handler, Set<Long> busyKeys) {
        this.handler = handler;
        this.busyKeys = busyKeys;
    }

    @Override
    public Kind kind() {
        return Kind.STREAM;
    }

    @Override
    public void deliver(Batch batch) {
        InterruptTimer timer = new InterruptTimer(batch.timeLeft());
        try {
            for (int i = 0; i < batch.events().size() && (i == 0 || !batch.shouldWrapUp()); i++) {
                handle(batch, i);
            }
        } finally {
            timer.cancel();
        }
    }

    private void handle(Batch batch, int index) {
        long key = batch.keyHash(index);
        if (!busyKeys.add(key)) {
            batch.fail(
                    index,
                    Failure.of(Failure.Kind.RETRY, "a handler that doesn't return")
                            .withMessage("the handler's last call for this key hasn't returned")
                            .withAdvice("Give the handler's own calls a timeout"));
            return;
        }
        try {
            handler.handle(batch.events().get(index));
            batch.answer(index, Outcome.DELIVERED);
        } catch (SinkUnavailableException | TransactionalSink.ConnectionLost e) {
            throw e;
        } catch (Throwable e) {
            batch.fail(index, e);
        } finally {
            busyKeys.remove(key);
        }
    }
}
