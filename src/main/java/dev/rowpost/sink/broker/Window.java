package dev.rowpost.sink.broker;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Failure;
import dev.rowpost.api.Outcome;
import dev.rowpost.sink.Failures;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The messages that are in flight together on one connection, and the broker's answers. One thread uses it. */
public final class Window {
    private final List<Outgoing> messages;
    private final Batch batch;
    private final String broker;
    private final boolean namesAreRowData;
    private final BitSet answered = new BitSet();
    private final BitSet delivered = new BitSet();
    private final Map<Integer, Failure> refusals = new HashMap<>();
    private List<List<Outgoing>> parts = List.of();

    Window(List<Outgoing> messages, Batch batch, String broker, boolean namesAreRowData) {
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

    /** The message is over one of the broker's size limits, which the reason names. */
    public void rejectAsTooLarge(Outgoing message, String reason) {
        answered.set(message.index());
        batch.fail(message.index(), Failures.tooLarge(reason).failure());
    }

    /** The broker didn't take the message. That is an outage unless it takes a later one. The reason has no row data. */
    public void refuse(Outgoing message, String reason, String advice) {
        answered.set(message.index());
        String cause =
                "a failed send to " + broker + " (" + reason + ")" + (namesAreRowData ? "" : ": " + message.name());
        refusals.put(
                message.index(),
                Failure.of(Failure.Kind.PROBABLY_OUTAGE, cause)
                        .withMessage(broker + " can't take the message (" + reason + "): " + message.name())
                        .withAdvice(advice));
    }

    /** The broker refuses one of the unanswered messages' names. If they have several, each name is sent again alone. */
    public void refuseOneName(String reason, String advice) {
        findCulprit(Outgoing::name, message -> refuse(message, reason, advice));
    }

    /** One of the unanswered messages is too large. If there are several, each is sent again alone. */
    public void rejectOneAsTooLarge(String reason) {
        findCulprit(Outgoing::index, message -> rejectAsTooLarge(message, reason));
    }

    private void findCulprit(Function<Outgoing, Object> part, Consumer<Outgoing> blame) {
        List<Outgoing> left = unanswered();
        Map<Object, List<Outgoing>> groups =
                left.stream().collect(Collectors.groupingBy(part, LinkedHashMap::new, Collectors.toList()));
        if (groups.size() > 1) {
            parts = List.copyOf(groups.values());
        } else {
            left.forEach(blame);
        }
    }

    /** The unanswered messages in groups to send apart, or none if they may go together. */
    List<List<Outgoing>> parts() {
        return parts;
    }

    public List<Outgoing> unanswered() {
        return messages.stream().filter(message -> !isAnswered(message)).toList();
    }

    /**
     * Gives the answers in the order of sending. The worker blames a refusal on its event if a success follows it, and a
     * message that got through before a queue filled or the broker froze is no such proof.
     */
    void finish() {
        for (Outgoing message : messages) {
            Failure refusal = refusals.isEmpty() ? null : refusals.get(message.index());
            if (delivered.get(message.index())) {
                batch.answer(message.index(), Outcome.DELIVERED);
            } else if (refusal != null) {
                batch.fail(message.index(), refusal);
            }
        }
    }
}
