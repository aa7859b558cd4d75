package dev.rowpost.worker.flow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Failure;
import dev.rowpost.testing.SkippingClock;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class BreakerTest {
    private static final Failure DOWN = Failure.of(Failure.Kind.OUTAGE, "no connection");
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(4);

    private final SkippingClock clock = new SkippingClock();
    private final Breaker breaker = new Breaker(clock);

    BreakerTest() {
        clock.stop();
    }

    @Test
    void anOutageOpensItAndOneProbeAtATimeMayCloseIt() {
        breaker.recordSuccess();
        assertThat(breaker.acquirePermission()).isEqualTo(Breaker.Permission.GRANTED);

        breaker.recordOutage(DOWN);
        assertThat(breaker.acquirePermission()).isEqualTo(Breaker.Permission.DENIED);
        assertThat(breaker.outage()).contains(DOWN);

        clock.skip(LONGEST_WAIT);
        assertThat(breaker.acquirePermission()).isEqualTo(Breaker.Permission.PROBE);
        assertThat(breaker.acquirePermission()).isEqualTo(Breaker.Permission.DENIED);
        breaker.recordSuccess();
        assertThat(breaker.state()).isEqualTo("closed");
        assertThat(breaker.outage()).isEmpty();
    }

    @Test
    void aCallThatBeganBeforeTheOutageDoesntCloseIt() {
        breaker.recordOutage(DOWN);
        breaker.recordSuccess();

        assertThat(breaker.state()).isEqualTo("open");
    }

    @Test
    void aProbeWithNoResultLetsAnotherBegin() {
        breaker.recordOutage(DOWN);
        clock.skip(LONGEST_WAIT);

        breaker.release(breaker.acquirePermission());

        assertThat(breaker.acquirePermission()).isEqualTo(Breaker.Permission.PROBE);
    }

    @Test
    void theWaitGrowsWithEachFailedProbeAndTheOutageKeepsItsStart() {
        breaker.recordOutage(DOWN);
        for (int probe = 0; probe < 100; probe++) {
            clock.skip(LONGEST_WAIT);
            assertThat(breaker.acquirePermission()).isEqualTo(Breaker.Permission.PROBE);
            breaker.recordOutage(DOWN);
        }
        assertThat(breaker.outageTime()).isEqualTo(LONGEST_WAIT.multipliedBy(100));

        clock.skip(Duration.ofSeconds(2));
        assertThat(breaker.acquirePermission()).isEqualTo(Breaker.Permission.DENIED);
    }

    @Test
    void aShortRetryAfterDoesntEndALongerOne() {
        breaker.recordOutage(DOWN.withRetryAfter(Duration.ofHours(1)));
        breaker.recordOutage(DOWN.withRetryAfter(Duration.ofSeconds(1)));

        clock.skip(Duration.ofMinutes(59));
        assertThat(breaker.acquirePermission()).isEqualTo(Breaker.Permission.DENIED);

        clock.skip(Duration.ofMinutes(1));
        assertThat(breaker.acquirePermission()).isEqualTo(Breaker.Permission.PROBE);
        assertThat(breaker.isOpen()).isFalse();
    }
}
