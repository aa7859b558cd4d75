package dev.rowpost.spring;

import dev.rowpost.api.Event;
import dev.rowpost.api.Handler;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.Kind;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.observation.transport.SenderContext;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.springframework.beans.factory.ListableBeanFactory;

/** Observes emits and listeners. The application's tracer, if it has one, uses the event's context as a message's headers. */
record Tracing(ObservationRegistry registry) {
    static Tracing of(ListableBeanFactory beans) {
        return new Tracing(
                beans.getBeanProvider(ObservationRegistry.class).getIfUnique(() -> ObservationRegistry.NOOP));
    }

    /** Gives the action the members that carry the trace, which are none without a tracer. */
    long emit(String queue, String type, ToLongFunction<Map<String, String>> action) {
        Map<String, String> trace = new LinkedHashMap<>();
        SenderContext<Map<String, String>> context =
                new SenderContext<>((carrier, name, value) -> trace.put(name, value), Kind.PRODUCER);
        context.setCarrier(trace);
        Supplier<Long> emit = () -> action.applyAsLong(trace);
        return Objects.requireNonNull(observation("rowpost.emit", context, queue, type)
                .contextualName(queue + " emit")
                .observe(emit));
    }

    /** Runs the handler in the event's trace. */
    void receive(Event event, Handler handler) throws Exception {
        ReceiverContext<Map<String, String>> context = new ReceiverContext<>(Map::get, Kind.CONSUMER);
        String written = registry.isNoop() ? null : event.context();
        context.setCarrier(written == null ? Map.of() : JsonMembers.strings(written));
        Observation.CheckedRunnable<Exception> call = () -> handler.handle(event);
        observation("rowpost.listener", context, event.queue(), event.source())
                .contextualName(event.queue() + " process")
                .observeChecked(call);
    }

    private Observation observation(String name, Observation.Context context, String queue, String source) {
        return Observation.createNotStarted(name, () -> context, registry)
                .lowCardinalityKeyValue("queue", queue)
                .highCardinalityKeyValue("source", source);
    }
}
