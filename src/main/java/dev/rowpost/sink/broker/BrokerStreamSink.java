package dev.rowpost.sink.broker;

import dev.rowpost.api.Event;
import dev.rowpost.api.Options;
import dev.rowpost.api.Table;
import dev.rowpost.sink.Message;
import dev.rowpost.sink.NameTemplate;
import java.util.List;
import java.util.Optional;

/** A broker's stream sink, which sends every event to a place that a template names. */
public abstract class BrokerStreamSink<C extends BrokerConnection> extends BrokerSink<C> {
    private final NameTemplate names;

    protected BrokerStreamSink(
            Options options, BrokerOptions broker, Connections.Opener<C> opener, NameTemplate names) {
        super(options, broker, opener);
        this.names = names;
    }

    /** Throws {@link EventRejectedException} for a header that the broker can't carry, or would act on. */
    protected void checkHeader(String name, String value) {}

    /** The names that are known before any event is, which a routed one isn't. */
    protected final List<String> namesOf(List<Table> tables) {
        return isRouted()
                ? List.of()
                : tables.stream()
                        .map(table -> names.of(table.capturedAs()))
                        .distinct()
                        .toList();
    }

    @Override
    public final Kind kind() {
        return Kind.STREAM;
    }

    @Override
    public final boolean isRouted() {
        return names.isRouted();
    }

    @Override
    protected final boolean namesAreRowData() {
        return isRouted();
    }

    @Override
    public final Optional<String> destination(Event event) {
        return Optional.of(nameOf(event));
    }

    @Override
    public final String nameOf(Event event) {
        Message.headers(event).forEach(this::checkHeader);
        return names.of(event);
    }
}
