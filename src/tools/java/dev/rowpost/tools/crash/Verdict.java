package dev.rowpost.tools.crash;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The promises that one history broke, each with a count and its first case. */
final class Verdict {
    enum Breach {
        MISSING("committed changes never arrived"),
        PHANTOM("deliveries were of nothing committed"),
        OUT_OF_ORDER("first deliveries came after a later change of their key"),
        CHANGED_ID("duplicates had another id"),
        NOT_ONCE("times, a consumer or a stream kept an event twice"),
        REPLAY_MISSING("replayed events never arrived"),
        REPLAY_OUT_OF_ORDER("replayed events came after a later one of their key"),
        REPLAY_CHANGED("replayed events were not as first delivered"),
        NO_TOMBSTONE("deletes had no tombstone before their key's next change"),
        STRAY_TOMBSTONE("tombstones had no delete"),
        LATE_RECORD("times, a key's last record in the topic was not its newest event"),
        TWICE_IN_HISTORY("changes were in the history twice"),
        WRONG_CUSTOMER("events went to another customer"),
        EARLY_TIMER("timers came before their time"),
        CANCELLED_TIMER("timers were both cancelled and delivered"),
        WENT_BACK("writes set the copy back"),
        PART_OF_TRANSACTION("reads of the copy didn't sum to zero"),
        TOO_FEW_READS("times, too few reads saw the copy's transfers"),
        DIFFERS("rows of the copy ended wrong"),
        NOT_FOLLOWED("tables had no equal copy after the migrations"),
        PROBLEM_LEFT("problems or repairs were left"),
        UNREADABLE("deliveries were no valid event"),
        FAILED_EVENT("times, an event had failed that no sink had refused"),
        FAILED_WRITE("writes failed for no cause of the test's"),
        FAILED_DUMP("dumps failed while the source was up"),
        NOT_SEALED("times, no dump succeeded or no segment was sealed"),
        WORKER_DIED("workers ended by themselves, or with an error on SIGTERM"),
        STUCK("times, delivery didn't resume");

        private final String words;

        Breach(String words) {
            this.words = words;
        }
    }

    private final Map<Breach, Long> counts = new EnumMap<>(Breach.class);
    private final Map<Breach, String> firstCases = new EnumMap<>(Breach.class);
    private long duplicates;

    synchronized void add(Breach breach, Object example) {
        counts.merge(breach, 1L, Long::sum);
        firstCases.computeIfAbsent(breach, b -> example.toString());
    }

    synchronized void addDuplicate() {
        duplicates++;
    }

    synchronized long duplicates() {
        return duplicates;
    }

    synchronized Set<Breach> breaches() {
        return Set.copyOf(counts.keySet());
    }

    synchronized List<String> lines() {
        List<String> lines = new ArrayList<>();
        counts.forEach((breach, count) -> lines.add(count + " " + breach.words + "; first: " + firstCases.get(breach)));
        return lines;
    }
}
