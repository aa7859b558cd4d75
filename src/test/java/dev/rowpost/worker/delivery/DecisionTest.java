package dev.rowpost.worker.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Op;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.event.RawEvent;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.queue.Marks;
import dev.rowpost.queue.ParkedKeys;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestEvents;
import dev.rowpost.worker.flow.Deadline;
import dev.rowpost.worker.flow.Evidence;
import dev.rowpost.worker.flow.MonotonicClock;
import dev.rowpost.worker.flow.RouteHealths;
import dev.rowpost.worker.flow.Throttle;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Random claims go through the real sender to a sink that answers at random. No database is needed. */
class DecisionTest {
    private static final RetryPolicy RETRY = new RetryPolicy(3, Duration.ofSeconds(1), Duration.ofMinutes(1));

    /** A claim after its delivery. */
    private record Sent(List<ClaimedEvent> events, ParkedKeys parked, Outcomes outcomes, Decision.Rules rules) {
        Marks marks() {
            return Decision.decide(events, parked, outcomes, rules);
        }

        String status(ClaimedEvent event) {
            Marks marks = marks();
            return marks.parked().stream()
                    .filter(one -> one.event().equals(event))
                    .map(one -> one.status().name())
                    .findFirst()
                    .orElse(marks.processed().contains(event) ? "PROCESSED" : "PENDING");
        }

        boolean arrived(ClaimedEvent event) {
            return outcomes.is(event, Outcome.Kind.DELIVERED);
        }

        List<ClaimedEvent> laterWithHash(ClaimedEvent event) {
            return events.stream()
                    .filter(other -> other.keyHash() == event.keyHash() && other.id() > event.id())
                    .toList();
        }

        List<ClaimedEvent> laterOfRow(ClaimedEvent event) {
            return laterWithHash(event).stream()
                    .filter(other -> other.raw().hasKeyOf(event.raw()))
                    .toList();
        }
    }

    /** Keys have four hashes, and the first hash has two spellings. */
    private static Sent send(long seed, boolean forCopy) {
        Random random = new Random(seed);
        List<ClaimedEvent> events = new ArrayList<>();
        for (int id = 10, end = 11 + random.nextInt(12); id < end; id++) {
            int hash = random.nextInt(4);
            Map<String, String> key = Map.of("k", hash == 0 && random.nextBoolean() ? "0.0" : "" + hash);
            RawEvent raw = TestEvents.raw(id, Op.UPDATE, key, key, null);
            events.add(new ClaimedEvent(id, hash, (short) 0, "segment", id, 1, 1, random.nextInt(4) - 1, null, raw));
        }
        Map<Long, List<ParkedKeys.Key>> byHash = new HashMap<>();
        for (long hash = 0; hash < 4; hash++) {
            if (random.nextInt(3) == 0) {
                byHash.put(
                        hash,
                        List.of(new ParkedKeys.Key(
                                random.nextBoolean() ? 1 : 99, random.nextBoolean(), List.of("" + hash))));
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
        Outcomes outcomes = new Outcomes(events);
        Deadline deadline =
                new Deadline(Clock.fixed(Instant.EPOCH, ZoneOffset.UTC), Duration.ofMinutes(1), () -> false);
        Clock clock = new MonotonicClock();
        Answers answers = new Answers(outcomes, new Evidence(clock), new LateAnswers(clock), new ErrorLog("q"), false);
        SinkCaller caller = new SinkCaller(
                sink,
                null,
                deadline,
                answers,
                new Messages(
                        event -> TestEvents.emitted(event.id(), "t", "k", null),
                        Optional.empty(),
                        new RouteHealths(Clock.systemUTC()),
                        new Throttle("q", Optional.empty(), Clock.systemUTC()),
                        answers));
        new Sender(caller, answers, parked).send(events, sink.kind());
        answers.conclude();
        return new Sent(events, parked, outcomes, new Decision.Rules(forCopy, RETRY, random.nextBoolean()));
    }

    @Property(seed = "1")
    void equalArgumentsGiveEqualMarksAndNoEventHasTwo(@ForAll long seed, @ForAll boolean forCopy) {
        Sent sent = send(seed, forCopy);
        Marks marks = sent.marks();

        assertThat(sent.marks()).isEqualTo(marks);
        assertThat(Stream.concat(
                        marks.processed().stream(), marks.parked().stream().map(Marks.Parking::event)))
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
        for (Marks.Parking parking : sent.marks().parked()) {
            ClaimedEvent event = parking.event();
            int spent = Math.max(0, event.attempts());
            if (!sent.outcomes().has(event)) {
                assertThat(parking.attempts()).isEqualTo(event.attempts());
                assertThat(parking.status()).isIn(Marks.Status.HELD, Marks.Status.COVERED);
            } else if (sent.outcomes().is(event, Outcome.Kind.AWAITS_ROW)
                    && sent.rules().rowWaitIsFree()) {
                assertThat(parking.attempts()).isEqualTo(spent);
                assertThat(parking.status()).isEqualTo(Marks.Status.RETRYING);
            } else {
                boolean last = sent.outcomes().is(event, Outcome.Kind.REJECTED) || spent + 1 == RETRY.maxAttempts();
                assertThat(parking.attempts()).isEqualTo(spent + 1);
                assertThat(parking.status()).isEqualTo(last ? Marks.Status.FAILED : Marks.Status.RETRYING);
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
                assertThat(sent.marks().keyChanges()).contains(new Marks.KeyChange(Marks.Action.SUPERSEDE, event));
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
