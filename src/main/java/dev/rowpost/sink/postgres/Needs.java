package dev.rowpost.sink.postgres;

import dev.rowpost.api.Failure;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Which of a batch's changes need which others, by the target's constraints. A change that needs another must be
 * written after it, or in the same statement.
 */
final class Needs {
    /** A change needs a value that the holder's row has now. */
    private record Handover(Change holder, Exclusion constraint) {}

    private final Map<Change, List<Change>> needs = new HashMap<>();
    private final Map<Change, List<Change>> neededBy = new HashMap<>();
    private final Map<Change, List<Handover>> handovers = new HashMap<>();
    private final Map<Change, Failure> waiting = new HashMap<>();
    private final Set<Change> replacedParents = new HashSet<>();

    void add(Change change, Change needed) {
        if (!change.equals(needed)) {
            needs.computeIfAbsent(change, key -> new ArrayList<>()).add(needed);
            neededBy.computeIfAbsent(needed, key -> new ArrayList<>()).add(change);
        }
    }

    /** An index that is checked for each row also fixes the order within a statement. */
    void addHandover(Change change, Change holder, Exclusion constraint) {
        add(change, holder);
        if (constraint.immediate() && !change.equals(holder)) {
            handovers.computeIfAbsent(change, key -> new ArrayList<>()).add(new Handover(holder, constraint));
        }
    }

    /** Another row takes over this one's children, by a foreign key whose action would not let them stay. */
    void addReplacedParent(Change change) {
        replacedParents.add(change);
    }

    boolean isReplacedParent(Change change) {
        return replacedParents.contains(change);
    }

    /** Records that a change can't be written now. Those that need it wait too, and name the same cause. */
    void block(Change change, Failure cause) {
        Deque<Change> todo = new ArrayDeque<>(List.of(change));
        while (!todo.isEmpty()) {
            Change next = todo.pop();
            if (waiting.putIfAbsent(next, cause) == null) {
                todo.addAll(neededBy.getOrDefault(next, List.of()));
            }
        }
    }

    Map<Change, Failure> waiting() {
        return waiting;
    }

    /** Whether any of these changes needs another of them. */
    boolean anyAmong(List<Change> changes) {
        Set<Change> all = new HashSet<>(changes);
        return changes.stream()
                .anyMatch(
                        change -> needs.getOrDefault(change, List.of()).stream().anyMatch(all::contains));
    }

    /** Splits changes into the smallest groups that must be written together, each after those that it needs (Kosaraju). */
    List<List<Change>> groups(List<Change> changes) {
        List<Change> order = new ArrayList<>();
        Set<Change> unseen = new HashSet<>(changes);
        changes.forEach(change -> walk(change, key -> neededBy.getOrDefault(key, List.of()), unseen, order));
        // Changes that need nothing keep the batch's order among themselves.
        List<List<Change>> groups = new ArrayList<>();
        unseen.addAll(changes);
        for (Change change : changes) {
            if (!needs.containsKey(change)) {
                unseen.remove(change);
                groups.add(List.of(change));
            }
        }
        Collections.reverse(order);
        for (Change change : order) {
            List<Change> group = new ArrayList<>();
            walk(change, key -> needs.getOrDefault(key, List.of()), unseen, group);
            if (!group.isEmpty()) {
                groups.add(group);
            }
        }
        return groups;
    }

    /** Orders changes so that a row gives up a value before another takes it, as far as there is such an order. */
    List<Change> inHandoverOrder(List<Change> changes) {
        List<Change> order = new ArrayList<>();
        Set<Change> unseen = new HashSet<>(changes);
        for (Change change : changes) {
            walk(
                    change,
                    key -> handovers.getOrDefault(key, List.of()).stream()
                            .map(Handover::holder)
                            .toList(),
                    unseen,
                    order);
        }
        return order;
    }

    /** For each constraint, the rows that still have a value when another takes it in this order: one for each swap. */
    Map<Exclusion, Set<Change>> inTheWay(List<Change> order) {
        Set<Change> later = new HashSet<>(order);
        Map<Exclusion, Set<Change>> holders = new LinkedHashMap<>();
        for (Change change : order) {
            later.remove(change);
            for (Handover handover : handovers.getOrDefault(change, List.of())) {
                if (later.contains(handover.holder())) {
                    holders.computeIfAbsent(handover.constraint(), key -> new LinkedHashSet<>())
                            .add(handover.holder());
                }
            }
        }
        return holders;
    }

    /** Appends the unseen changes that can be reached, each after those that it leads to. A chain may be too long to recurse. */
    private static void walk(Change start, Function<Change, List<Change>> edges, Set<Change> unseen, List<Change> out) {
        if (!unseen.remove(start)) {
            return;
        }
        Deque<Map.Entry<Change, Iterator<Change>>> path = new ArrayDeque<>();
        path.push(Map.entry(start, edges.apply(start).iterator()));
        while (!path.isEmpty()) {
            Iterator<Change> rest = path.getFirst().getValue();
            if (!rest.hasNext()) {
                out.add(path.pop().getKey());
                continue;
            }
            Change next = rest.next();
            if (unseen.remove(next)) {
                path.push(Map.entry(next, edges.apply(next).iterator()));
            }
        }
    }
}
