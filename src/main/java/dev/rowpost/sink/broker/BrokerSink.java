package dev.rowpost.sink.broker;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Event;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.sink.EventBuffer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;

/** Sends a batch to a broker, a window at a time. A subclass names each message and speaks the broker's protocol. */
public abstract class BrokerSink<C extends BrokerConnection> implements Sink {
    private static final int WINDOW_MESSAGES = 2000;
    private static final int WINDOW_BYTES = 4 << 20;

    /** A broker may cut the connection on a message that is too large, so one over this size travels alone. */
    private static final int LARGE_BYTES = 1_000_000;

    private static final long DEFAULT_MAX_BYTES = 16 << 20;
    private static final long HIGHEST_MAX_BYTES = 512 << 20;

    protected final BrokerOptions broker;
    protected final Connections<C> connections;
    private final int maxBytes;

    protected BrokerSink(Options options, BrokerOptions broker, Connections.Opener<C> opener) {
        this.broker = broker;
        connections = new Connections<>(broker, opener);
        maxBytes = options.number("max_bytes", 1, HIGHEST_MAX_BYTES)
                .orElse(DEFAULT_MAX_BYTES)
                .intValue();
    }

    /**
     * The event's routing key, subject, stream or cache key.
     *
     * @throws EventRejectedException if the event can't become a message
     */
    public abstract String nameOf(Event event);

    /** Whether a destination's name comes from the row, and so must stay out of the log. */
    protected abstract boolean namesAreRowData();

    protected byte[] body(Event event, EventBuffer buffer) throws IOException {
        return buffer.json(event);
    }

    /**
     * Sends the messages and answers for each. If it returns with some unanswered, those are sent again.
     * @throws IOException if the connection is lost
     * @throws dev.rowpost.api.SinkUnavailableException if the broker says that it can take nothing
     */
    protected abstract void send(C connection, Window window) throws IOException, InterruptedException;

    @Override
    public Duration timeout() {
        return broker.userTimeout();
    }

    @Override
    public final void deliver(Batch batch) throws IOException, InterruptedException {
        EventBuffer buffer = new EventBuffer(maxBytes, "max_bytes");
        List<Event> events = batch.events();
        List<Outgoing> waiting = new ArrayList<>();
        long bytes = 0;
        for (int i = 0; i < events.size(); i++) {
            Outgoing message;
            try {
                message = new Outgoing(i, events.get(i), nameOf(events.get(i)), body(events.get(i), buffer));
            } catch (EventRejectedException e) {
                batch.fail(i, e.failure());
                continue;
            }
            if (!waiting.isEmpty()
                    && (waiting.size() == WINDOW_MESSAGES
                            || bytes >= WINDOW_BYTES
                            || isLarge(message)
                            || isLarge(waiting.get(0)))) {
                if (!sendAll(waiting, batch) || batch.shouldWrapUp()) {
                    return;
                }
                waiting = new ArrayList<>();
                bytes = 0;
            }
            waiting.add(message);
            bytes += message.body().length;
        }
        sendAll(waiting, batch);
    }

    /** Returns whether there is time for more. */
    private boolean sendAll(List<Outgoing> messages, Batch batch) throws InterruptedException {
        List<Outgoing> left = messages;
        while (!left.isEmpty()) {
            Window window = new Window(left, batch, broker.toString(), namesAreRowData());
            if (!sendOnce(window)) {
                return false;
            }
            left = window.unanswered();
            if (!window.parts().isEmpty()) {
                return sendApart(window.parts(), batch);
            }
            if (!left.isEmpty() && batch.shouldWrapUp()) {
                return false;
            }
        }
        return true;
    }

    private boolean sendApart(List<List<Outgoing>> groups, Batch batch) throws InterruptedException {
        for (List<Outgoing> group : groups) {
            if (!sendAll(group, batch) || batch.shouldWrapUp()) {
                return false;
            }
        }
        return true;
    }

    private boolean sendOnce(Window window) throws InterruptedException {
        Duration timeLeft = window.batch().timeLeft();
        Outgoing first = window.messages().get(0);
        try {
            connections.use(timeLeft.compareTo(broker.timeout()) < 0 ? timeLeft : broker.timeout(), connection -> {
                send(connection, window);
                return window;
            });
            return true;
        } catch (TimeoutException e) {
            window.unanswered()
                    .forEach(message -> window.refuse(
                            message,
                            "it didn't answer in time",
                            "Find out why the broker is slow, or raise the sink's timeout"));
            return false;
        } catch (IOException e) {
            if (!isLarge(first)) {
                throw broker.outage(Connections.describe(e));
            }
            window.refuse(first, "it cut the connection on a message over 1 MB", "Check its size limit");
            return true;
        } finally {
            window.finish();
        }
    }

    private static boolean isLarge(Outgoing message) {
        return message.body().length > LARGE_BYTES;
    }

    @Override
    public void close() {
        connections.close();
    }
}
