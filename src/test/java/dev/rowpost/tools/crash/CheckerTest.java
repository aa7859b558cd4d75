package dev.rowpost.tools.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.tools.crash.Ledger.Kind;
import dev.rowpost.tools.crash.Timers.Timer;
import dev.rowpost.tools.crash.Verdict.Breach;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class CheckerTest {
    /** Key 1 is written twice, deleted, and written with a lower version. Key 2 was there first. Key 3 is written once. */
    private final Ledger ledger = new Ledger()
            .add(2, 1, Kind.INITIAL)
            .add(1, 10, Kind.WRITE)
            .add(3, 20, Kind.WRITE)
            .add(1, 11, Kind.WRITE)
            .add(1, 11, Kind.DELETE)
            .add(1, 5, Kind.WRITE);

    private final Map<Long, Long> exact = Map.of(1L, 5L, 2L, 1L, 3L, 20L);

    /** Each word is op, key and version, and is its own id. */
    private static List<Delivery> history(String words) {
        List<Delivery> history = new ArrayList<>();
        for (String word : words.split(" ", -1)) {
            String[] parts = word.split(":", -1);
            history.add(new Delivery(word, word.charAt(0), Long.parseLong(parts[1]), Long.parseLong(parts[2])));
        }
        return history;
    }

    private Verdict stream(String words) {
        return Checker.stream(ledger, history(words));
    }

    @Test
    void passesKeysInAnyOrderAndLateDuplicates() {
        Verdict verdict = stream("c:3:20 c:1:10 u:1:11 r:2:1 d:1:11 c:1:5 r:1:5 c:1:10 r:2:1");

        assertThat(verdict.breaches()).isEmpty();
        assertThat(verdict.duplicates()).isEqualTo(2);
    }

    @Test
    void aReplayMustBeWholeInOrderAndUnchanged() {
        List<Delivery> firsts = List.of(new Delivery("1-0", 'c', 1, 10), new Delivery("2-0", 'u', 1, 11));
        Delivery one = new Delivery("1-0", 'c', 1, 10, true);
        Delivery two = new Delivery("2-0", 'u', 1, 11, true);
        Map.of(
                        List.of(one, two, one), Set.of(),
                        List.of(one), Set.of(Breach.REPLAY_MISSING),
                        List.of(two, one), Set.of(Breach.REPLAY_OUT_OF_ORDER),
                        List.of(one, two, new Delivery("3-0", 'u', 1, 11, true)), Set.of(Breach.REPLAY_CHANGED))
                .forEach((replays, breaches) -> assertThat(Checker.replays(ledger, firsts, replays, Set.of(1L, 2L))
                                .breaches())
                        .isEqualTo(breaches));
    }

    @Test
    void catchesEveryDropAndEverySwapThatTheControlsMake() {
        List<Delivery> good = history("c:3:20 c:1:10 c:1:10 u:1:11 r:2:1 c:1:10 d:1:11 c:1:5 u:1:11");
        assertThat(Checker.stream(ledger, good).breaches()).isEmpty();

        Random random = new Random(1);
        for (int i = 0; i < 50; i++) {
            assertThat(Checker.stream(ledger, Controls.dropOne(good, random)).breaches())
                    .contains(Breach.MISSING);
            assertThat(Checker.stream(ledger, Controls.swapTwo(good, random)).breaches())
                    .containsExactly(Breach.OUT_OF_ORDER);
        }
    }

    @Test
    void aTimerIsEitherCancelledOrDeliveredAndNeverEarly() {
        List<Timer> timers = List.of(new Timer(1, 100, false), new Timer(2, 100, true));
        Map.of(
                        Map.of(1L, 100L), Set.of(),
                        Map.<Long, Long>of(), Set.of(Breach.MISSING),
                        Map.of(1L, 99L), Set.of(Breach.EARLY_TIMER),
                        Map.of(1L, 100L, 2L, 100L), Set.of(Breach.CANCELLED_TIMER),
                        Map.of(1L, 100L, 3L, 100L), Set.of(Breach.PHANTOM))
                .forEach((arrivals, breaches) ->
                        assertThat(Timers.check(timers, arrivals).breaches()).isEqualTo(breaches));
    }

    @Test
    void catchesWhatWasRolledBack() {
        assertThat(stream("c:3:20 u:3:21 c:1:10 u:1:11 r:2:1 d:1:11 c:1:5").breaches())
                .containsExactly(Breach.PHANTOM);
        assertThat(stream("c:3:20 d:3:20 c:1:10 u:1:11 r:2:1 d:1:11 c:1:5").breaches())
                .containsExactly(Breach.PHANTOM);
    }

    @Test
    void takesNoBackfilledRowForAChange() {
        assertThat(stream("r:3:20 c:1:10 u:1:11 r:2:1 d:1:11 c:1:5").breaches()).containsExactly(Breach.MISSING);
    }

    @Test
    void catchesABackfillThatSkipsARowOrSendsAnOldOne() {
        assertThat(stream("c:3:20 c:1:10 u:1:11 d:1:11 c:1:5").breaches()).containsExactly(Breach.MISSING);
        assertThat(stream("c:3:20 c:1:10 u:1:11 r:1:10 r:2:1 d:1:11 c:1:5").breaches())
                .containsExactly(Breach.OUT_OF_ORDER);
    }

    @Test
    void catchesADuplicateUnderAnotherId() {
        assertThat(stream("c:3:20 c:3:20:again c:1:10 u:1:11 r:2:1 d:1:11 c:1:5")
                        .breaches())
                .containsExactly(Breach.CHANGED_ID);
    }

    private Set<Breach> topic(String words) {
        return TopicChecker.check(ledger, history(words)).breaches();
    }

    @Test
    void wantsADeletesTombstoneBeforeTheNextRow() {
        assertThat(topic("u:1:11 d:1:11 u:1:11 d:1:11 t:1:0 c:1:5")).isEmpty();
        for (String records : List.of("u:1:11 d:1:11 c:1:5", "u:1:11 d:1:11", "d:1:11 t:1:0 d:1:11", "d:1:11 r:1:5")) {
            assertThat(topic(records)).as(records).containsExactly(Breach.NO_TOMBSTONE);
        }
    }

    @Test
    void wantsATombstoneRightAfterADelete() {
        assertThat(topic("d:1:11 d:1:11 t:1:0 c:1:5 t:1:0")).containsExactly(Breach.STRAY_TOMBSTONE);
        assertThat(topic("d:1:11 t:1:0 c:1:5 t:1:0")).containsExactly(Breach.STRAY_TOMBSTONE);
        assertThat(topic("c:3:20 t:3:0")).containsExactly(Breach.STRAY_TOMBSTONE);
    }

    @Test
    void wantsADuplicateToBeFollowedByEachNewerEventOfItsKey() {
        assertThat(topic("d:1:11 t:1:0 c:1:5 d:1:11 t:1:0 c:1:5")).isEmpty();
        assertThat(topic("d:1:11 t:1:0 c:1:5 d:1:11 t:1:0")).containsExactly(Breach.LATE_RECORD);
        assertThat(topic("c:1:10 u:1:11 c:1:10")).containsExactly(Breach.LATE_RECORD);
        assertThat(topic("c:1:10 u:1:11 c:1:10 d:1:11 t:1:0"))
                .as("a later change hides it from a look at the topic's end")
                .containsExactly(Breach.LATE_RECORD);
    }

    @Test
    void anIndexMayGoBackOnlyWhenItsNodeIsKilled() {
        List<String> rows = List.of("1|5");
        assertThat(Checker.index(ledger, List.of(history("u:1:11"), history("u:1:10 d:1:10 u:1:5")), rows, rows)
                        .breaches())
                .isEmpty();
        for (List<Delivery> seen : List.of(
                history("u:1:11 u:1:10"),
                history("u:3:20 d:3:20"),
                Controls.setBack(history("u:1:10 u:3:20 d:1:10")))) {
            assertThat(Checker.index(ledger, List.of(seen), rows, rows).breaches())
                    .containsExactly(Breach.WENT_BACK);
        }
    }

    @Test
    void catchesAnIndexThatEndsStaleShortOrLong() {
        for (List<String> documents : List.of(List.of("1|11"), List.<String>of(), List.of("1|5", "4|7"))) {
            assertThat(Checker.index(ledger, List.of(), documents, List.of("1|5"))
                            .breaches())
                    .containsExactly(Breach.DIFFERS);
        }
    }

    @Test
    void letsACopySkipAndRepeatVersions() {
        assertThat(Checker.copy(ledger, history("c:1:10 u:1:10 d:1:10 c:1:5 c:2:1 c:3:20"), exact)
                        .breaches())
                .isEmpty();
    }

    @Test
    void catchesACopyThatWentBackThoughItEndedRight() {
        for (String writes : List.of("c:1:11 u:1:10 u:1:5", "c:1:10 d:1:10 c:1:11 u:1:5", "c:1:5 d:1:5 c:1:5")) {
            assertThat(Checker.copy(ledger, history(writes), exact).breaches()).containsExactly(Breach.WENT_BACK);
        }
    }

    /** Each argument is one transaction of the target. */
    private static List<Delivery> visible(String... transactions) {
        List<Delivery> writes = new ArrayList<>();
        for (int i = 0; i < transactions.length; i++) {
            for (Delivery write : history(transactions[i])) {
                writes.add(new Delivery(String.valueOf(i), write.op(), write.key(), write.version()));
            }
        }
        return VisibleWrites.of(writes);
    }

    @Test
    void letsAKeyGoBackInsideOneTransactionOfTheCopy() {
        ledger.add(1, 5, Kind.DELETE);
        for (List<Delivery> writes : List.of(
                visible("c:1:11", "u:1:10 c:3:20 u:1:11"),
                visible("c:1:5", "u:1:10 d:1:10 c:1:5"),
                visible("c:1:5", "u:1:10 d:1:10"),
                visible("c:1:5", "d:1:5", "c:1:10 d:1:10"))) {
            assertThat(Checker.copy(ledger, writes, Map.of(2L, 1L, 3L, 20L)).breaches())
                    .as("%s", writes)
                    .isEmpty();
        }
    }

    @Test
    void catchesATransactionOfTheCopyThatEndsOnAnOlderVersion() {
        for (List<Delivery> writes : List.of(
                visible("c:1:11", "u:1:5 u:1:10", "u:1:5"),
                visible("c:1:5", "u:1:10 d:1:10", "c:1:5"),
                Controls.setBack(visible("c:1:10", "u:1:10", "u:1:11 u:1:5")))) {
            assertThat(Checker.copy(ledger, writes, exact).breaches())
                    .as("%s", writes)
                    .containsExactly(Breach.WENT_BACK);
        }
    }

    @Test
    void catchesACopyThatEndsStaleShortOrLong() {
        for (Map<Long, Long> versions : List.of(
                Map.of(1L, 11L, 2L, 1L, 3L, 20L), Map.of(1L, 5L, 2L, 1L), Map.of(1L, 5L, 2L, 1L, 3L, 20L, 4L, 7L))) {
            assertThat(Checker.copy(ledger, List.of(), versions).breaches()).containsExactly(Breach.DIFFERS);
        }
    }
}
