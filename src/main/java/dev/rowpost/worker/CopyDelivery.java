package dev.rowpost.worker;

import dev.rowpost.api.Outcome;
import dev.rowpost.queue.Marks;
import dev.rowpost.queue.ParkedKey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Delivery to a sink that keeps the latest row. Only a key's last event is sent. It passes the key's parked events, and
 * supersedes them. Keys with one hash but other text, such as 1.0 and 1.00, go one after the other.
 */
final class CopyDelivery {
    /** If the sink refuses a key's last event, it is offered at most this many earlier ones. */
    private static final int FALLBACKS = 3;

    private final Map<Long, List<ParkedKey>> parked;
    private final Sender sender;
    private final Marks marks;
    private final Map<Long, List<Chain>> byHash;
    private final List<Chain> chains = new ArrayList<>();

    private CopyDelivery(int size, Map<Long, List<ParkedKey>> parked, Sender sender, Marks marks) {
        this.parked = parked;
        this.sender = sender;
        this.marks = marks;
        byHash = new HashMap<>(size * 2);
    }

    /** Marks the events that the sink didn't answer for. */
    static void run(List<Item> items, Map<Long, List<ParkedKey>> parked, Sender sender, Marks marks) {
        CopyDelivery delivery = new CopyDelivery(items.size(), parked, sender, marks);
        items.forEach(delivery::add);
        delivery.send();
        delivery.settle();
    }

    private void add(Item item) {
        List<Chain> same = byHash.computeIfAbsent(item.hash(), hash -> new ArrayList<>(1));
        for (Chain chain : same) {
            if (chain.takes(item)) {
                chain.add(item);
                return;
            }
        }
        Chain chain = new Chain(item);
        same.add(chain);
        chains.add(chain);
    }

    private void send() {
        chains.sort(Comparator.comparingLong(chain -> chain.last().id()));
        List<Item> lasts = new ArrayList<>(chains.size());
        Set<Long> stopped = new HashSet<>();
        for (Chain chain : chains) {
            Item last = chain.last();
            if (!last.isSendable()
                    || isBehindOtherKey(chain)
                    || (!stopped.isEmpty() && stopped.contains(last.hash()))) {
                stopped.add(last.hash());
            } else {
                lasts.add(last);
            }
        }
        (chains.size() == byHash.size() ? List.of(lasts) : Waves.of(lasts)).forEach(sender::send);

        for (int back = 1; back <= FALLBACKS; back++) {
            List<Item> earlier = new ArrayList<>();
            for (Chain chain : chains) {
                if (chain.size() > back && isRefused(chain.fromEnd(back - 1)) && isAlone(chain)) {
                    Item item = chain.fromEnd(back);
                    sender.resume(item.hash());
                    earlier.add(item);
                }
            }
            earlier.removeIf(item -> !item.isSendable());
            earlier.sort(Comparator.comparingLong(Item::id));
            sender.send(earlier);
        }
    }

    private void settle() {
        Set<Long> stopped = new HashSet<>();
        for (Chain chain : chains) {
            Item last = chain.last();
            if (last.isAnswered()) {
                settleAnswered(chain);
                if (!last.isDelivered()) {
                    stopped.add(last.hash());
                    marks.holdBefore(last.claimed());
                }
            } else if (isBehindOtherKey(chain) || stopped.contains(last.hash())) {
                stopped.add(last.hash());
                chain.unanswered().forEach(item -> marks.held(item.claimed()));
                marks.uncoverBefore(last.claimed());
                marks.release(last.claimed());
            } else {
                // The last may have arrived with no answer. A smaller batch must not send an older row after it.
                chain.unanswered().stream()
                        .filter(item -> item.id() < last.id())
                        .forEach(item -> marks.covered(item.claimed()));
            }
        }
    }

    private void settleAnswered(Chain chain) {
        boolean arrived = false;
        for (int back = 0; back < chain.size(); back++) {
            Item item = chain.fromEnd(back);
            if (arrived) {
                item.answer(Outcome.DELIVERED);
            } else if (item.isDelivered()) {
                arrived = true;
                if (!parked.isEmpty() && parked.containsKey(item.hash())) {
                    marks.supersedeBefore(item.claimed());
                    marks.release(item.claimed());
                }
            } else if (!item.isAnswered()) {
                marks.held(item.claimed());
            }
        }
    }

    private static boolean isRefused(Item item) {
        return item.was(Outcome.Kind.REJECTED) || item.was(Outcome.Kind.AWAITS_ROW);
    }

    private boolean isAlone(Chain chain) {
        return byHash.getOrDefault(chain.last().hash(), List.of()).size() == 1 && !isBehindOtherKey(chain);
    }

    private boolean isBehindOtherKey(Chain chain) {
        if (parked.isEmpty()) {
            return false;
        }
        for (ParkedKey key : parked.getOrDefault(chain.last().hash(), List.of())) {
            if (!key.covered() && key.firstId() < chain.last().id() && !chain.hasKey(key.values())) {
                return true;
            }
        }
        return false;
    }
}
