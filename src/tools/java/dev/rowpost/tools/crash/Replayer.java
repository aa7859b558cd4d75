package dev.rowpost.tools.crash;

import dev.rowpost.tools.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Replays some of each queue's newest events, and remembers which. No event is asked for twice. */
final class Replayer {
    /** Longer than the time that a replay looks back. */
    static final int PAUSE_MILLIS = 3000;

    private static final String REPLAY = """
            WITH picked (ids) AS MATERIALIZED (SELECT ARRAY(
                SELECT id FROM rowpost.events
                WHERE queue = ? AND status = 'processed' AND NOT replayed AND processed_at > now() - interval '2 s'
                ORDER BY id DESC LIMIT 300))
            SELECT unnest(ids) FROM picked, rowpost.replay(?, ids => ids) count WHERE count > 0""";

    private final Map<String, Set<Long>> owed = new ConcurrentHashMap<>();
    private final Tally tally;

    private final List<String> queues = new ArrayList<>(List.of("file", "hook", "copy"));

    Replayer(Rig rig, Tally tally) {
        rig.topic.ifPresent(topic -> queues.add(KafkaTopic.QUEUE));

        this.tally = tally;
    }

    void step(Session source) {
        for (String queue : queues) {
            List<String> ids = source.lines(REPLAY, queue, queue);
            ids.forEach(id -> owed(queue).add(Long.valueOf(id)));
            tally.add("replayed events", ids.size());
        }
    }

    /** The events whose replay is known to have committed. */
    Set<Long> owed(String queue) {
        return owed.computeIfAbsent(queue, name -> ConcurrentHashMap.newKeySet());
    }
}
