package dev.rowpost.worker.flow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Failure;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.queue.State;
import dev.rowpost.testing.SkippingClock;
import dev.rowpost.worker.flow.Evidence.Blame;
import java.time.Duration;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** The rules of blame, with no database and no sink. Each event has a key of its own. */
class SinkHealthTest {
    private static final Failure REJECTED = Failure.of(Failure.Kind.PROBABLY_REJECTED, "HTTP 400");
    private static final Failure GATEWAY = Failure.of(Failure.Kind.PROBABLY_OUTAGE, "HTTP 502");

    private final SkippingClock clock = new SkippingClock();
    private final SinkHealth plain = new SinkHealth("q", clock, SinkTraits.USUAL);
    private final SinkHealth routed = new SinkHealth("q", clock, SinkTraits.USUAL);

    SinkHealthTest() {
        clock.stop();
    }

    private static ClaimedEvent event(long id) {
        return new ClaimedEvent(id, id, (short) 0, "", 0, 1, 1, null, null);
    }

    private static ClaimedEvent parked(long id, State state, String cause) {
        return new ClaimedEvent(id, id, (short) 0, "", 0, 1, 1, new ClaimedEvent.Parked(state, 0, cause, null), null);
    }

    private static Blame fail(SinkHealth health, ClaimedEvent event, @Nullable String route, Failure failure) {
        health.recordFailure(event, route, failure);
        return health.blame(event, route);
    }

    private static void succeed(SinkHealth health, long id, @Nullable String route) {
        health.recordSuccess(event(id), route, Evidence.now());
    }

    private static List<Blame> failInARow(SinkHealth health, int keys, IntFunction<String> route) {
        return IntStream.range(0, keys)
                .mapToObj(id -> fail(health, event(id), route.apply(id), REJECTED))
                .toList();
    }

    @Test
    void theTenthKeyInARowShowsAnOutage() {
        List<Blame> blames = failInARow(plain, 12, id -> null);
        plain.endCall(null);

        assertThat(blames.subList(0, 9)).containsOnly(Blame.EVENT);
        assertThat(blames.subList(9, 12)).containsOnly(Blame.SINK);
        assertThat(plain.breaker().summary()).contains("HTTP 400");
    }

    @Test
    void anOutagesStatusIsTheEventsOwnOnlyIfItComesAgainAfterAnotherKeyGotThrough() {
        assertThat(fail(plain, event(1), null, GATEWAY)).isEqualTo(Blame.SINK);
        assertThat(fail(plain, event(1), null, GATEWAY)).isEqualTo(Blame.SINK);

        succeed(plain, 2, null);
        assertThat(plain.blame(event(1), null)).isEqualTo(Blame.PROBABLY_EVENT);
        assertThat(fail(plain, event(1), null, GATEWAY)).isEqualTo(Blame.EVENT);
    }

    @Test
    void anotherCauseConfirmsNothing() {
        fail(plain, event(1), null, Failure.of(Failure.Kind.PROBABLY_OUTAGE, "HTTP 404"));
        succeed(plain, 2, null);

        assertThat(fail(plain, event(1), null, GATEWAY)).isEqualTo(Blame.SINK);
    }

    @Test
    void anotherMessageWithTheSameCauseDoes() {
        fail(plain, event(1), null, GATEWAY.withMessage("request 17"));
        succeed(plain, 2, null);

        assertThat(fail(plain, event(1), null, GATEWAY.withMessage("request 18")))
                .isEqualTo(Blame.EVENT);
    }

    @Test
    void aSuccessThatBeganBeforeTheFailureProvesNothing() {
        long began = Evidence.now();
        plain.recordFailure(event(1), null, GATEWAY);
        plain.recordSuccess(event(2), null, began);

        assertThat(plain.blame(event(1), null)).isEqualTo(Blame.SINK);
    }

    @Test
    void anyWorkerCanConfirmWhatARowSuspects() {
        assertThat(fail(plain, parked(1, State.SUSPECTED, "HTTP 502"), null, GATEWAY))
                .isEqualTo(Blame.EVENT);

        clock.skip(Duration.ofMinutes(1));
        assertThat(fail(plain, parked(2, State.UNDECIDED, "HTTP 502"), null, GATEWAY))
                .isEqualTo(Blame.SINK);
    }

    @Test
    void aCauseThatAnEventHasRecoveredFromIsDoubtedForTenSeconds() {
        fail(plain, event(1), null, GATEWAY);
        succeed(plain, 1, null);
        assertThat(fail(plain, parked(2, State.SUSPECTED, "HTTP 502"), null, GATEWAY))
                .isEqualTo(Blame.SINK);

        succeed(plain, 3, null);
        clock.skip(Duration.ofSeconds(10));
        assertThat(fail(plain, event(2), null, GATEWAY)).isEqualTo(Blame.EVENT);
    }

    @Test
    void oneKeyCantAskTheWholeQueueToWaitLong() {
        assertThat(fail(plain, event(1), null, GATEWAY.withRetryAfter(Duration.ofHours(1))))
                .isEqualTo(Blame.UNKNOWN);
        plain.endCall(null);

        assertThat(plain.breaker().isClosed()).isTrue();
    }

    @Test
    void oneRoutesOutageStopsOnlyThatRoute() {
        assertThat(failInARow(routed, 500, id -> "down").subList(9, 500)).containsOnly(Blame.ROUTE);
        routed.endCall("down");
        routed.endCall(null);

        assertThat(routed.admit("down")).isPresent();
        assertThat(routed.admit("up")).isEmpty();
        assertThat(routed.breaker().isClosed()).isTrue();

        clock.skip(Duration.ofSeconds(20));
        assertThat(routed.admit("down")).as("the probe").isEmpty();
        assertThat(routed.admit("down")).isPresent();
        assertThat(routed.probeDelay("down")).isEqualTo(Duration.ofSeconds(5));
    }

    @Test
    void theFailuresOfManyRoutesAreTheQueuesOutage() {
        List<Blame> blames = failInARow(routed, 100, id -> "route " + id);
        routed.endCall(null);

        assertThat(blames.subList(9, 100)).containsOnly(Blame.SINK);
        assertThat(routed.breaker().isOpen()).isTrue();
    }

    @Test
    void aFewRoutesThatRejectEverythingFailNoMoreEventsThanOneWould() {
        assertThat(failInARow(routed, 40, id -> "route " + id % 5).subList(9, 40))
                .containsOnly(Blame.SINK);
    }

    @Test
    void aRouteThatIsDownDoesntExcuseAnotherRoutesBadEvent() {
        failInARow(routed, 30, id -> "down");

        assertThat(fail(routed, event(100), "up", REJECTED)).isEqualTo(Blame.EVENT);
    }

    @Test
    void theProbesOfRoutesThatAreDownDontOpenTheQueuesBreaker() {
        for (int id = 0; id < 100; id++) {
            assertThat(fail(routed, parked(id, State.ROUTE_DOWN, "HTTP 400"), "route " + id, REJECTED))
                    .isEqualTo(Blame.ROUTE);
        }
        routed.endCall(null);

        assertThat(routed.breaker().isClosed()).isTrue();
    }
}
