package dev.rowpost.worker.flow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.SkippingClock;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class BreakerTest {
    private final SkippingClock clock = new SkippingClock();
    private final Breaker breaker = new Breaker("q", clock);

    @Test
    void aShortRetryAfterDoesntEndALongerOne() {
        breaker.open("busy", Duration.ofHours(1));
        breaker.open("busy", Duration.ofSeconds(1));
        clock.skip(Duration.ofMinutes(59));
        assertThat(breaker.acquirePermission()).isEqualTo(Breaker.Permission.DENIED);
        clock.skip(Duration.ofMinutes(1));
        assertThat(breaker.acquirePermission()).isEqualTo(Breaker.Permission.PROBE);
        assertThat(breaker.isOpen()).isFalse();
    }
}
