package dev.rowpost.tools.crash;

import dev.rowpost.tools.Session;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Times each fault from its end until no event from before then is pending. Faults that overlap it add to that time. */
final class Recovery {
    /** From this backlog on, a queue is far behind until it is down to {@link #CAUGHT_UP}. */
    private static final int FAR_BEHIND = 100_000;

    private static final int CAUGHT_UP = 40_000;

    /** The age of the oldest undelivered event, and the largest backlog. The webhook's two bad keys never catch up, so they are left out. */
    private static final String SAMPLE = """
            SELECT coalesce(extract(epoch FROM greatest(max(oldest_pending_age) FILTER (WHERE queue <> 'hook'), (
                SELECT now() - min(captured_at) FROM rowpost.events WHERE %s AND NOT %s))) * 1e9, 0)::bigint, max(pending)
            FROM rowpost.queues""".formatted(Schema.UNDELIVERED_POST, Schema.BAD_KEY);

    private record Ended(Fault fault, long nanos) {}

    private final Deque<Ended> waiting = new ArrayDeque<>();
    private final Map<Fault, List<Double>> seconds = new EnumMap<>(Fault.class);
    private final Map<Fault, Integer> counts = new EnumMap<>(Fault.class);
    private volatile boolean farBehind;

    /** Bulk writes, migrations and faults wait meanwhile, so that a slow machine delivers during the run and not only after. */
    boolean isFarBehind() {
        return farBehind;
    }

    synchronized void faultEnded(Fault fault) {
        waiting.add(new Ended(fault, System.nanoTime()));
        counts.merge(fault, 1, Integer::sum);
    }

    void sample(Session source) {
        long now = System.nanoTime();
        String[] queues = source.text(SAMPLE).split("\\|", -1);
        long oldest = Long.parseLong(queues[0]);
        farBehind = Long.parseLong(queues[1]) >= (farBehind ? CAUGHT_UP : FAR_BEHIND);
        synchronized (this) {
            while (!waiting.isEmpty() && now - waiting.peek().nanos() > oldest) {
                Ended ended = waiting.remove();
                seconds.computeIfAbsent(ended.fault(), fault -> new ArrayList<>())
                        .add((now - ended.nanos()) / 1e9);
            }
        }
    }

    synchronized int faults() {
        return counts.values().stream().mapToInt(count -> count).sum();
    }

    synchronized List<String> lines() {
        List<String> lines = new ArrayList<>(List.of("%-34s %6s   %s".formatted("Fault", "count", "caught up after")));
        counts.forEach((fault, count) -> lines.add(
                "%-34s %6d   %s".formatted(fault.words(), count, spread(seconds.getOrDefault(fault, List.of())))));
        return lines;
    }

    static String spread(List<Double> seconds) {
        List<Double> sorted = seconds.stream().sorted().toList();
        return sorted.isEmpty()
                ? "never"
                : "median %.2f s, worst %.2f s".formatted(sorted.get(sorted.size() / 2), sorted.get(sorted.size() - 1));
    }
}
