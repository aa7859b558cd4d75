package dev.rowpost.spring;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.sink.Sinks;
import dev.rowpost.sink.handler.HandlerSink;
import dev.rowpost.sink.handler.TransactionalSink;
import dev.rowpost.worker.Assignment;
import dev.rowpost.worker.QueueSettings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Where each queue goes: to its listeners, or to the sink in its properties. */
final class Destinations {
    private final ConfigurableListableBeanFactory beans;
    private final Source source;
    private final Map<String, Map<String, Object>> properties;
    private final Map<String, List<ListenerMethod>> listeners = new LinkedHashMap<>();

    Destinations(ConfigurableListableBeanFactory beans, Settings settings, Source source) {
        this.beans = beans;
        this.source = source;
        properties = settings.queues();
        for (ListenerMethod listener : Listeners.find(beans)) {
            listeners
                    .computeIfAbsent(listener.queue(), queue -> new ArrayList<>())
                    .add(listener);
        }
        queues().forEach(this::check);
    }

    List<String> queues() {
        return Stream.concat(listeners.keySet().stream(), properties.keySet().stream())
                .distinct()
                .toList();
    }

    /** Those that go to listeners, and so stay within the application. */
    List<String> queuesOfListeners() {
        return List.copyOf(listeners.keySet());
    }

    /** The caller hands the sinks to a worker, which closes them. */
    List<Assignment> assignments(List<String> queues, Consumer<Throwable> onThrow) {
        List<Sink> sinks = new ArrayList<>();
        List<Assignment> assignments = new ArrayList<>();
        try {
            for (String queue : queues) {
                Options options = new Options("rowpost.queues." + queue, properties.getOrDefault(queue, Map.of()));
                QueueSettings settings = QueueSettings.read(options);
                Options sinkOptions = options.section("sink");
                options.refuseUnknownKeys();
                List<ListenerMethod> methods = listeners.get(queue);
                Sink sink = methods == null
                        ? Sinks.create(
                                sinkOptions,
                                Objects.requireNonNullElse(
                                        beans.getBeanClassLoader(), getClass().getClassLoader()))
                        : sinkFor(methods, onThrow);
                sinks.add(sink);
                assignments.add(new Assignment(queue, settings, sink));
            }
            return assignments;
        } catch (RuntimeException e) {
            sinks.forEach(Sink::close);
            throw e;
        }
    }

    private Sink sinkFor(List<ListenerMethod> methods, Consumer<Throwable> onThrow) {
        Dispatcher dispatcher = new Dispatcher(methods);
        Tracing tracing = Tracing.of(beans);
        if (!methods.get(0).transactional()) {
            return new HandlerSink(event -> {
                try {
                    tracing.receive(event, dispatcher);
                } catch (Exception | Error e) {
                    onThrow.accept(e);
                    throw e;
                }
            });
        }
        source.manager().requireBindable();
        ListenerTransaction transaction = new ListenerTransaction(source.manager(), dispatcher);
        return new TransactionalSink(
                (event, connection, afterEnd) ->
                        tracing.receive(event, same -> transaction.handle(same, connection, afterEnd)),
                onThrow);
    }

    private void check(String queue) {
        List<ListenerMethod> methods = listeners.getOrDefault(queue, List.of());
        boolean hasSink = properties.getOrDefault(queue, Map.of()).containsKey("sink");
        if (methods.isEmpty() && !hasSink) {
            throw new ConfigurationException("rowpost.queues." + queue
                    + " has no destination; add a @RowpostListener for that queue, or a sink");
        }
        if (!methods.isEmpty() && hasSink) {
            throw new ConfigurationException(
                    "queue " + queue + " has both a sink and the listeners " + methods + "; give each its own queue");
        }
        // On another connection, a listener could wait for a row that an earlier event of the same claim has locked.
        if (methods.stream().map(ListenerMethod::transactional).distinct().count() > 1) {
            throw new ConfigurationException("the listeners " + methods + " of queue " + queue
                    + " differ in transactional; make them agree, or use two queues");
        }
    }
}
