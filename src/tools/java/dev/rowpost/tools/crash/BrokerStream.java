package dev.rowpost.tools.crash;

import dev.rowpost.tools.peers.BrokerServer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import tools.jackson.core.JacksonException;

/**
 * A broker's queue or stream. It is read only after a restart and at the end. So a message counts only if it has outlived the
 * next kill, and no restart has the whole run to recover.
 */
abstract class BrokerStream<S extends BrokerServer> implements SinkServer {
    static final String NAME = "items";

    /** @param id what the broker shows consumers as the message's id */
    record Message(String id, String body) {}

    final S server;

    private final Verdict verdict;
    private final List<Delivery> history = new ArrayList<>();

    BrokerStream(S server, Verdict verdict) {
        this.server = server;
        this.verdict = verdict;
    }

    /** Passes on, in order, at least the messages that are there now and that no earlier call has passed on. */
    abstract void take(Consumer<Message> messages) throws Exception;

    /** Whether the sink promises that the broker stores each event once. */
    boolean dropsDuplicates() {
        return false;
    }

    @Override
    public synchronized void crash() {
        server.crash();
        takeAll();
    }

    @Override
    public AutoCloseable freeze() {
        return server.freeze();
    }

    /** Every message of the run, in the broker's order. */
    synchronized List<Delivery> history() {
        takeAll();
        return List.copyOf(history);
    }

    private void takeAll() {
        try {
            take(this::record);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    private void record(Message message) {
        try {
            Delivery delivery = Delivery.parse(message.body());
            if (!message.id().equals(delivery.id())) {
                verdict.add(Verdict.Breach.UNREADABLE, "it has another event's id: " + message);
            }
            history.add(delivery);
        } catch (JacksonException e) {
            verdict.add(Verdict.Breach.UNREADABLE, message);
        }
    }

    @Override
    public void close() {
        server.close();
    }
}
