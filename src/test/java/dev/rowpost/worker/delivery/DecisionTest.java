package dev.rowpost.worker.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Failure;
import dev.rowpost.api.Op;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.event.RawEvent;
import dev.rowpost.queue.ClaimPlan;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.queue.Mark;
import dev.rowpost.queue.Marks;
import dev.rowpost.queue.ParkedKeys;
import dev.rowpost.queue.State;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestEvents;
import dev.rowpost.worker.flow.Deadline;
import dev.rowpost.worker.flow.Evidence;
import dev.rowpost.worker.flow.SinkHealth;
import dev.rowpost.worker.flow.SinkTraits;
import dev.rowpost.worker.flow.Throttle;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** Random claims go through the real sender to a sink that answers at random. No database is needed. */
class DecisionTest {
    private static final RetryPolicy RETRY = new RetryPolicy(3, Duration.ofSeconds(1), Duration.ofMinutes(1));

    private static final ClaimPlan PLAN =
            new ClaimPlan(ClaimPlan.Kind.OLDEST, List.of(), 1, 100, 100, 100, 1000, Set.of());

    /** A claim after its delivery. */
    private record Sent(List<Delivery> deliveries, ParkedKeys parked, Decision.Rules rules) {
        Marks marks() {
            return Decision.decide(deliveries, parked, rules);
        }

        List<ClaimedEvent> events() {
            return deliveries.stream().map(delivery -> delivery.event).toList();
        }

        Delivery of(ClaimedEvent event) {
            return deliveries.get(events().indexOf(event));
        }

        /** An event with no mark is covered if the database is asked to cover its row. */
        String status(ClaimedEvent event) {
            Marks marks = marks();
            boolean covered = laterOfRow(event).stream()
                    .anyMatch(later -> marks.keyChanges()
                            .getOrDefault(Marks.Action.COVER, List.of())
                            .contains(later));
            return marks.parked().stream()
                    .filter(mark -> mark.event().equals(event))
                    .map(mark -> mark.state().status().toUpperCase(Locale.ROOT))
                    .findFirst()
                    .orElse(marks.processed().contains(event) ? "PROCESSED" : covered ? "COVERED" : "PENDING");
        }

        boolean arrived(ClaimedEvent event) {
            return of(event).wentThrough();
        }

        List<ClaimedEvent> laterWithHash(ClaimedEvent event) {
            return events().stream()
                    .filter(other -> other.keyHash() == event.keyHash() && other.id() > event.id())
                    .toList();
        }

        List<ClaimedEvent> laterOfRow(ClaimedEvent event) {
            return laterWithHash(event).stream()
                    .filter(other -> other.raw().hasKeyOf(event.raw()))
                    .toList();
        }
    }

    private static Sender sender(Sink sink, SinkHealth health, Clock clock) {
        return new Sender(
                sink,
                null,
                new Deadline(clock, Duration.ofMinutes(1), () -> false),
                new Answers(health, new Leases(clock, SinkTraits.USUAL), new ErrorLog("q"), PLAN),
                new Messages(
                        event -> TestEvents.emitted(event.id(), "t", "k", null),
                        Optional.empty(),
                        new Throttle("q", Optional.empty(), clock)));
    }

    /** Keys have four hashes, and the first hash has two spellings. */
    private static Sent send(long seed, boolean forCopy) {
        Random random = new Random(seed);
        List<ClaimedEvent> events = new ArrayList<>();
        for (int id = 10, end = 11 + random.nextInt(12); id < end; id++) {
            int hash = random.nextInt(4);
            Map<String, String> key = Map.of("k", hash == 0 && random.nextBoolean() ? "0.0" : "" + hash);
            RawEvent raw = TestEvents.raw(id, Op.UPDATE, key, key, null);
            ClaimedEvent.Parked before =
                    random.nextInt(4) == 0 ? null : new ClaimedEvent.Parked(State.ERROR, random.nextInt(3), null, null);
            events.add(new ClaimedEvent(id, hash, (short) 0, "segment", id, 1, 1, before, raw));
        }
        Map<Long, List<ParkedKeys.First>> byHash = new HashMap<>();
        for (long hash = 0; hash < 4; hash++) {
            if (random.nextInt(3) == 0) {
                byHash.put(
                        hash,
                        List.of(new ParkedKeys.First(
                                random.nextBoolean() ? 1 : 99,
                                random.nextBoolean() ? State.COVERED : State.ERROR,
                                List.of("" + hash),
                                null)));
            }
        }
        Sink sink = new MemorySink(forCopy ? Sink.Kind.COPY : Sink.Kind.STREAM)
                .answering(event -> switch (random.nextInt(10)) {
                    case 0 -> Outcome.rejected("no");
                    case 1 -> Outcome.retry("later");
                    case 2 -> Outcome.awaitsRow("no parent");
                    case 3 -> throw new SinkUnavailableException("down");
                    default -> Outcome.DELIVERED;
                });
        ParkedKeys parked = new ParkedKeys(byHash);
        Clock clock = Clock.fixed(Instant.EPOCH, ZoneOffset.UTC);
        return new Sent(
                sender(sink, new SinkHealth("q", clock, SinkTraits.USUAL), clock)
                        .send(events, parked, PLAN),
                parked,
                new Decision.Rules(forCopy, RETRY, random.nextBoolean(), Duration.ZERO, false));
    }

    @Property(seed = "1")
    void equalArgumentsGiveEqualMarksAndNoEventHasTwo(@ForAll long seed, @ForAll boolean forCopy) {
        Sent sent = send(seed, forCopy);
        Marks marks = sent.marks();

        assertThat(sent.marks()).isEqualTo(marks);
        assertThat(Stream.concat(
                        marks.processed().stream(), marks.parked().stream().map(Mark::event)))
                .doesNotHaveDuplicates()
                .isSubsetOf(sent.events());
    }

    @Property(seed = "2")
    void anEventIsProcessedOnlyIfItOrANewerRowOfACopyArrived(@ForAll long seed, @ForAll boolean forCopy) {
        Sent sent = send(seed, forCopy);
        for (ClaimedEvent event : sent.events()) {
            boolean arrived = sent.arrived(event)
                    || (forCopy && sent.laterOfRow(event).stream().anyMatch(sent::arrived));

            assertThat(sent.status(event).equals("PROCESSED")).isEqualTo(arrived);
        }
    }

    @Property(seed = "3")
    void onlyAnAnswerSpendsAnAttemptAndOnlyARejectionOrTheLastAttemptFails(@ForAll long seed, @ForAll boolean forCopy) {
        Sent sent = send(seed, forCopy);
        for (Mark.Parked mark : sent.marks().parked()) {
            Delivery delivery = sent.of(mark.event());
            int spent = mark.event().attempts();
            if (delivery.answer == null) {
                assertThat(mark.attempts()).isEqualTo(spent);
                assertThat(mark.state()).isEqualTo(State.BEHIND_KEY);
            } else if (delivery.failedAs(Failure.Kind.AWAITS_ROW)
                    && (sent.rules().rowWaitIsFree() || !mark.event().is(State.MISSING_ROW))) {
                assertThat(mark.attempts()).isEqualTo(spent);
                assertThat(mark.state()).isEqualTo(State.MISSING_ROW);
            } else {
                boolean last = delivery.failedAs(Failure.Kind.REJECTED) || spent + 1 == RETRY.maxAttempts();
                assertThat(mark.attempts()).isEqualTo(spent + 1);
                assertThat(mark.state().status()).isEqualTo(last ? "failed" : "retrying");
            }
        }
    }

    @Property(seed = "4")
    void inAStreamNoEventOvertakesAnEarlierOneOfItsKey(@ForAll long seed) {
        Sent sent = send(seed, false);
        for (ClaimedEvent event : sent.events()) {
            String status = sent.status(event);
            if (sent.parked().hasEarlier(event)) {
                assertThat(status).isEqualTo("HELD");
            }
            if (!status.equals("PROCESSED")) {
                String behind = status.equals("PENDING") ? "PENDING" : "HELD";
                assertThat(sent.laterWithHash(event))
                        .allMatch(later -> sent.status(later).equals(behind));
            }
        }
    }

    /** Another thread's success can end a run of failures between two calls, whichever they are. */
    @Property(seed = "7")
    void noCallFollowsOneThatWasLeftOut(@ForAll @IntRange(max = 40) int readingsBeforeSuccess) {
        List<ClaimedEvent> events = IntStream.range(0, 14)
                .mapToObj(id -> new ClaimedEvent(
                        id,
                        id <= Evidence.MANY_KEYS ? id : 0,
                        (short) 0,
                        "segment",
                        id,
                        1,
                        1,
                        null,
                        TestEvents.raw(id, Op.UPDATE, Map.of("k", "1"), Map.of("k", "1"), null)))
                .toList();
        SinkHealth health = new SinkHealth("q", Clock.fixed(Instant.EPOCH, ZoneOffset.UTC), SinkTraits.USUAL);
        AtomicInteger readings = new AtomicInteger();
        InstantSource time = () -> {
            if (readings.getAndIncrement() == readingsBeforeSuccess) {
                health.recordSuccess(events.get(0), null, Evidence.now());
            }
            return Instant.EPOCH;
        };
        Sink sink = MemorySink.stream()
                .answering(event ->
                        events.get((int) event.seq()).keyHash() == 0 ? Outcome.DELIVERED : Outcome.retry("later"));

        assertThat(sender(sink, health, time.withZone(ZoneOffset.UTC)).send(events, ParkedKeys.NONE, PLAN).stream()
                        .filter(delivery -> delivery.key() == 0)
                        .map(delivery -> !delivery.wentThrough())
                        .toList())
                .isSorted();
    }

    @Property(seed = "5")
    void aCopyIsNeverLeftAnOlderEventToSendByItself(@ForAll long seed) {
        Sent sent = send(seed, true);
        for (ClaimedEvent event : sent.events()) {
            List<ClaimedEvent> later = sent.laterOfRow(event);
            if (!later.isEmpty()) {
                assertThat(sent.status(event)).isNotEqualTo("PENDING");
            }
            if (sent.status(event).equals("COVERED")) {
                assertThat(sent.status(later.get(later.size() - 1))).isEqualTo("PENDING");
            }
            if (sent.arrived(event) && !sent.parked().of(event).isEmpty()) {
                assertThat(sent.marks().keyChanges().get(Marks.Action.SUPERSEDE))
                        .contains(event);
            }
        }
    }

    @Property(seed = "6")
    void aRetryWaitsTwiceAsLongEachTimeUpToTheLimit(@ForAll long eventId) {
        assertThat(RETRY.delayAfter(1, eventId)).isBetween(Duration.ofMillis(800), Duration.ofMillis(1200));
        assertThat(RETRY.delayAfter(3, eventId))
                .isEqualTo(RETRY.delayAfter(1, eventId).multipliedBy(4));
        assertThat(RETRY.delayAfter(1_000_000, eventId)).isEqualTo(RETRY.maxDelay());
    }
}
