package dev.rowpost.sink.rabbitmq;

import dev.rowpost.sink.broker.Outgoing;
import dev.rowpost.sink.broker.Window;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Collects what the client's reader thread hears about a window. A message's return comes before its confirm. */
final class Confirms {
    private final BitSet settled = new BitSet();
    private final BitSet acknowledged = new BitSet();
    private final Set<String> returned = new HashSet<>();
    private long firstTag;
    private int count;
    private boolean ended;
    private @Nullable String blockedBy;

    synchronized void expect(long firstTag, int count) {
        this.firstTag = firstTag;
        this.count = count;
        settled.clear();
        acknowledged.clear();
        returned.clear();
    }

    synchronized void addReturn(String messageId) {
        returned.add(messageId);
    }

    /** With {@code multiple}, the answer also covers each earlier message that has had none. */
    synchronized void add(long tag, boolean multiple, boolean isAck) {
        int last = (int) (tag - firstTag);
        for (int i = multiple ? settled.nextClearBit(0) : last; i <= last; i = settled.nextClearBit(i)) {
            settled.set(i);
            acknowledged.set(i, isAck);
        }
        if (isComplete()) {
            notifyAll();
        }
    }

    /** The broker has an alarm, and reads no more from this connection. */
    synchronized void block(String why) {
        blockedBy = why;
    }

    synchronized Optional<String> blockedBy() {
        return Optional.ofNullable(blockedBy);
    }

    /** No more answers will come. */
    synchronized void end() {
        ended = true;
        notifyAll();
    }

    /** Waits for the answers, gives them to the window, and returns whether every message had one. */
    synchronized boolean answer(Window window) throws InterruptedException {
        while (!isComplete() && !ended) {
            wait();
        }
        settled.stream().forEach(i -> {
            Outgoing message = window.messages().get(i);
            if (!returned.isEmpty() && returned.contains(message.event().id())) {
                window.refuse(message, "no queue is bound to its routing key", "Bind a queue to it");
            } else if (acknowledged.get(i)) {
                window.deliver(message);
            } else {
                window.refuse(
                        message,
                        "a queue for its routing key is full or down",
                        "Check that queue's length limit and its consumers");
            }
        });
        return isComplete();
    }

    private boolean isComplete() {
        return settled.nextClearBit(0) >= count;
    }
}
