package dev.rowpost.worker.delivery;

import dev.rowpost.api.Event;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Failure;
import dev.rowpost.api.Op;
import dev.rowpost.api.Sink;
import dev.rowpost.event.RawEvent;
import dev.rowpost.queue.ClaimPlan;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.transform.Transform;
import dev.rowpost.transform.TransformedEvent;
import dev.rowpost.worker.flow.Evidence;
import dev.rowpost.worker.flow.Throttle;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes what the sink is given for each event: the decoded event, after the queue's transform. */
public record Messages(Function<ClaimedEvent, Event> decoder, Optional<Transform> transform, Throttle throttle) {
    /** A body can be far larger than its event, so only about this much is made before it is sent. */
    static final long MAX_BYTES = 4 << 20;

    /** The answer for an event that the sink can't be given, or else null. It says nothing about the sink's health. */
    static @Nullable Answer rejectIfUnreadable(ClaimedEvent event, ClaimPlan plan, Sink sink) {
        RawEvent raw = event.raw();
        Failure failure = null;
        if (plan.kind() == ClaimPlan.Kind.FATAL) {
            failure = rejected("workers that died or stalled", "Look in the workers' logs")
                    .withMessage("every worker that took this event died or stalled on it");
        } else if (event.size() > ClaimPlan.MAX_EVENT_BYTES) {
            failure = rejected("a size limit", "Raise the worker's heap (-Xmx)")
                    .withMessage("the event has " + event.size() + " bytes, and this worker takes "
                            + ClaimPlan.MAX_EVENT_BYTES + ": a third of its heap (-Xmx), and at most 512 MiB");
        } else if (raw == null) {
            failure = rejected("text that Unicode lacks", "Correct the source row")
                    .withMessage("the row has text that can't be converted from the database's encoding to UTF-8");
        } else if (sink.kind() == Sink.Kind.COPY && raw.op() == Op.MESSAGE) {
            failure = rejected("a sink that takes only rows", "Discard it, and emit to a queue that has a stream sink")
                    .withMessage("a copy sink takes rows only; emit to a queue that has a stream sink");
        } else if (raw.isCounted() && sink.needsKey()) {
            failure = rejected("a table that had no key", "Discard it")
                    .withMessage("this sink needs a key, and the row's table had none");
        }
        return failure == null ? null : new Answer.Failed(failure, Evidence.Blame.EVENT);
    }

    private static Failure rejected(String cause, String advice) {
        return Failure.of(Failure.Kind.REJECTED, cause).withAdvice(advice);
    }

    /** Returns the message's size. If the event is skipped or fails, it gets an answer instead. */
    long prepare(Delivery delivery) {
        try {
            TransformedEvent message =
                    transform.orElseThrow().apply(decoder.apply(delivery.event)).orElse(null);
            if (message != null) {
                delivery.message = message;
                delivery.route = message.route() == null ? delivery.route : message.route();
                return message.bytes();
            }
            delivery.answer = new Answer.Skipped();
        } catch (EventRejectedException e) {
            delivery.answer = new Answer.Failed(e.failure(), Evidence.Blame.EVENT);
        }
        return 0;
    }

    Event of(Delivery delivery) {
        return delivery.message != null ? delivery.message : decoder.apply(delivery.event);
    }
}
