package dev.rowpost.sink.broker;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Outcome;
import dev.rowpost.batch.Failure;
import dev.rowpost.batch.SourceBatch;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;

/** The messages that are in flight together on one connection, and the broker's answers. One thread uses it. */
public final class Window {
    private final List<Outgoing> messages;
    private final SourceBatch batch;
    private final String broker;
    private final boolean namesAreRowData;
    private final BitSet answered = new BitSet();
    private final BitSet delivered = new BitSet();

    Window(List<Outgoing> messages, SourceBatch batch, String broker, boolean namesAreRowData) {
        this.messages = messages;
        this.batch = batch;
        this.broker = broker;
        this.namesAreRowData = namesAreRowData;
    }

    /** At least one, and no two of a key. */
    public List<Outgoing> messages() {
        return messages;
    }

    public Batch batch() {
        return batch;
    }

    public boolean isAnswered(Outgoing message) {
        return answered.get(message.index());
    }

    /** The broker has taken the message for good. */
    public void deliver(Outgoing message) {
        answered.set(message.index());
        delivered.set(message.index());
    }

    /** The broker will never take the message as it is. */
    public void reject(Outgoing message, String reason) {
        answered.set(message.index());
        batch.answer(message.index(), Outcome.rejected(reason));
    }

    /** The broker didn't take the message. That is an outage unless it takes others. The reason has no row data. */
    public void refuse(Outgoing message, String reason) {
        answered.set(message.index());
        String summary = broker + " can't take the message (" + reason + ")";
        String details = summary + ": " + message.name();
        batch.fail(
                message.index(),
                new Failure(Failure.Guess.OUTAGE, details, namesAreRowData ? summary : details, Duration.ZERO));
    }

    List<Outgoing> unanswered() {
        return messages.stream().filter(message -> !isAnswered(message)).toList();
    }

    /** The successes come last, because they show that the broker worked while it refused other messages. */
    void finish() {
        delivered.stream().forEach(index -> batch.answer(index, Outcome.DELIVERED));
    }
}
