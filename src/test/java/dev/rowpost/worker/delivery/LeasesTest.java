package dev.rowpost.worker.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.testing.SkippingClock;
import dev.rowpost.worker.flow.SinkTraits;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LeasesTest {
    private static final ClaimedEvent EVENT = new ClaimedEvent(7, 7, (short) 0, "", 0, 1, 1, null, null);

    private final SkippingClock clock = new SkippingClock();
    private final Leases leases = new Leases(clock, SinkTraits.USUAL);
    private final CompletableFuture<Optional<Answer>> answer = new CompletableFuture<>();

    LeasesTest() {
        clock.stop();
    }

    private Duration leaseAfter(Duration time) {
        Leases.Request request = leases.start(answer, Duration.ofSeconds(15), null);
        clock.skip(time);
        leases.awaitBriefly(request);
        return leases.keep(EVENT, request);
    }

    @Test
    void aLeaseEndsFiveSecondsAfterItsRequestsLimit() {
        assertThat(leaseAfter(Duration.ofSeconds(2))).isEqualTo(Duration.ofSeconds(18));
    }

    @Test
    void anAnswerIsOfferedUntilAClaimTakesIt() {
        leaseAfter(Duration.ofSeconds(1));
        assertThat(leases.answered()).isEmpty();

        answer.complete(Optional.of(Answer.DELIVERED));
        assertThat(leases.answered()).containsExactly(EVENT.id());
        assertThat(leases.take(EVENT))
                .hasValueSatisfying(request -> assertThat(request.isDelivered()).isTrue());
        assertThat(leases.answered()).isEmpty();
        assertThat(leases.take(EVENT)).isEmpty();
    }

    @Test
    void anAnswerIsForgottenOnceAnyWorkerMayHaveTheEvent() {
        Duration lease = leaseAfter(Duration.ofSeconds(1));
        answer.complete(Optional.of(Answer.DELIVERED));

        clock.skip(lease);
        assertThat(leases.answered()).containsExactly(EVENT.id());
        clock.skip(Duration.ofMillis(1));
        assertThat(leases.answered()).isEmpty();
        assertThat(leases.take(EVENT)).isEmpty();
    }

    @Test
    void aRequestThatIsStillRunningIsKeptPastItsLeaseSoThatThisWorkerSendsNoSecond() {
        clock.skip(leaseAfter(Duration.ofSeconds(1)).plusHours(1));

        assertThat(leases.answered()).isEmpty();
        assertThat(leases.take(EVENT)).isPresent();
    }
}
