package dev.rowpost.worker;

import dev.rowpost.api.Event;
import dev.rowpost.api.Outcome;
import dev.rowpost.queue.ClaimedEvent;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A claimed event on its way to the sink, and the answer once there is one. */
final class Item {
    private final ClaimedEvent claimed;
    private final @Nullable Event event;
    private volatile @Nullable Outcome outcome;

    private Item(ClaimedEvent claimed, @Nullable Event event) {
        this.claimed = claimed;
        this.event = event;
    }

    static Item of(ClaimedEvent claimed, Event event) {
        return new Item(claimed, event);
    }

    /** One that no sink will see. */
    static Item rejected(ClaimedEvent claimed, String reason) {
        Item item = new Item(claimed, null);
        item.answer(Outcome.rejected(reason));
        return item;
    }

    ClaimedEvent claimed() {
        return claimed;
    }

    long id() {
        return claimed.id();
    }

    long hash() {
        return claimed.keyHash();
    }

    boolean isSendable() {
        return event != null;
    }

    Event event() {
        return Objects.requireNonNull(event);
    }

    @Nullable
    Outcome outcome() {
        return outcome;
    }

    void answer(Outcome answer) {
        outcome = answer;
    }

    boolean isAnswered() {
        return outcome != null;
    }

    boolean was(Outcome.Kind kind) {
        Outcome answer = outcome;
        return answer != null && answer.kind() == kind;
    }

    boolean isDelivered() {
        return was(Outcome.Kind.DELIVERED);
    }
}
