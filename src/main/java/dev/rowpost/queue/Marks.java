package dev.rowpost.queue;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What becomes of a claim's events, and of the other events of their keys: each action lists events whose keys it is for.
 *
 * @param routes by event id, for the routed events that move to history
 */
public record Marks(
        List<ClaimedEvent> processed,
        List<ClaimedEvent> skipped,
        List<Mark.Parked> parked,
        Map<Action, List<ClaimedEvent>> keyChanges,
        Map<Long, String> routes) {
    /** What happens to the other events of a key. {@code R__fn_hold_and_release.sql} does these, in this order. */
    public enum Action {
        /** In its lane, each event that has a later one of its row is {@linkplain State#COVERED covered}. */
        COVER,
        /** The earlier ones move to history, because a copy has taken a newer row. */
        SUPERSEDE,
        /** In a table with no key, each insert that has failed moves to history with one parked delete of that row. */
        CANCEL_REFUSED,
        /** The earlier ones are held, unless they have failed, so that none is sent to a copy after a newer row. */
        HOLD_EARLIER,
        /** The earlier ones that are covered are held, because the event that covered them is no longer pending. */
        HOLD_COVERED,
        /** In its lane, each key with a long backlog is held, so that the other keys pass it. */
        HOLD_BACKLOG,
        /** The next held ones are released, as far as none before them is retrying or failed. */
        RELEASE
    }

    public Marks() {
        this(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new EnumMap<>(Action.class), new HashMap<>());
    }

    public void add(Mark mark) {
        if (mark instanceof Mark.Parked one) {
            parked.add(one);
        } else {
            (mark instanceof Mark.Skipped ? skipped : processed).add(mark.event());
        }
    }

    /** Those of these events that have no mark. */
    public List<ClaimedEvent> unmarked(List<ClaimedEvent> events) {
        if (size() == events.size()) {
            return List.of();
        }
        Set<Long> marked = Stream.of(
                        processed.stream(), skipped.stream(), parked.stream().map(Mark::event))
                .flatMap(some -> some.map(ClaimedEvent::id))
                .collect(Collectors.toSet());
        return events.stream().filter(event -> !marked.contains(event.id())).toList();
    }

    /** How many events have a mark. */
    public int size() {
        return processed.size() + skipped.size() + parked.size();
    }
}
