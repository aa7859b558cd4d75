package dev.rowpost.worker.flow;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;

class PollerTest {
    private final Poller poller = new Poller(Clock.fixed(Instant.EPOCH, ZoneOffset.UTC));

    private long pauseAfter(long... lookMillis) {
        for (long millis : lookMillis) {
            poller.recordEmptyLook(Duration.ofMillis(millis));
        }
        return poller.pause(false).toMillis();
    }

    @Test
    void twoSlowLooksLengthenThePauseUntilOneIsQuick() {
        assertThat(pauseAfter(1, 20)).isOne();
        assertThat(pauseAfter(18)).isEqualTo(40);
        assertThat(pauseAfter(5000, 5000)).isEqualTo(250);
        assertThat(poller.isQuiet()).isFalse();
        assertThat(pauseAfter(1)).isOne();
    }

    @Test
    void aDistantServerIsNoReasonToPause() {
        assertThat(pauseAfter(20, 40, 40)).isOne();
    }
}
