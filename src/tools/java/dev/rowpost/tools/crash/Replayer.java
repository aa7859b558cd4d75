package dev.rowpost.tools.crash;

import dev.rowpost.tools.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Replays some of each queue's newest events, and remembers which. No event is asked for twice. */
final class Replayer {
    private static final String REPLAY = """
            WITH picked (ids) AS MATERIALIZED (SELECT ARRAY(
                SELECT id FROM rowpost.events
                WHERE queue = ? AND status = 'processed' AND NOT replayed AND processed_at > now() - interval '2 s'
                ORDER BY id DESC LIMIT 300))
            SELECT unnest(ids) FROM picked, rowpost.replay(?, ids => ids) count WHERE count > 0""";

    private final Map<String, Set<Long>> owed = new ConcurrentHashMap<>();
    private final Map<String, Long> lastReplays = new HashMap<>();
    private final Tally tally;

    /** After a queue's replay. It is longer than the time that a replay looks back, and longer still if added sinks share the cores. */
    private final Duration pause;

    private final List<String> queues = new ArrayList<>(List.of("file", "hook", "copy", Customers.QUEUE));

    Replayer(Rig rig, Tally tally) {
        rig.servers.forEach((sink, server) -> {
            if (server instanceof KafkaTopic || server instanceof BrokerStream) {
                queues.add(sink.queue());
            }
        });
        this.tally = tally;
        pause = Duration.ofSeconds(rig.added.isEmpty() ? 3 : 15);
    }

    void step(Session source) {
        for (String queue : queues) {
            Long last = lastReplays.get(queue);
            if (last == null || System.nanoTime() - last > pause.toNanos()) {
                replay(source, queue);
            }
        }
    }

    private void replay(Session source, String queue) {
        // If the source crashes now, the replay may have committed all the same.
        lastReplays.put(queue, System.nanoTime());
        List<String> ids = source.lines(REPLAY, queue, queue);
        if (ids.isEmpty()) {
            lastReplays.remove(queue);
        }
        ids.forEach(id -> owed(queue).add(Long.valueOf(id)));
        tally.add("replayed events", ids.size());
    }

    /** The events whose replay is known to have committed. */
    Set<Long> owed(String queue) {
        return owed.computeIfAbsent(queue, name -> ConcurrentHashMap.newKeySet());
    }
}
