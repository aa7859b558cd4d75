package dev.rowpost.sink.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

class SlotsTest {
    private final Slots slots = Slots.forEndpoints(8);
    private final List<Slots.Slot> hanging = new ArrayList<>();

    /** Starts requests that hang, until a route has no room. Returns how many. */
    private int fill(IntFunction<Slots.Route> routes, int bytes) throws InterruptedException {
        for (int n = 0; ; n++) {
            assertThat(slots.take(Duration.ZERO)).isTrue();
            Optional<Slots.Slot> slot = slots.assign(routes.apply(n));
            if (slot.isEmpty()) {
                slots.giveBack();
                return n;
            }
            slot.get().start(bytes);
            slot.get().countAsSlow();
            hanging.add(slot.get());
        }
    }

    @Test
    void endpointsThatAreSlowOrFailingLeaveHalfOfTheRequestsToOthers() throws InterruptedException {
        assertThat(fill(n -> new Slots.Route("one", false), 100)).isEqualTo(8);
        assertThat(fill(n -> new Slots.Route("failing" + n, true), 100)).isEqualTo(1024 - 8);
        assertThat(fill(n -> new Slots.Route("turns slow", false), 100)).isOne();
        assertThat(fill(n -> new Slots.Route("other" + n, false), 100)).isEqualTo(1023);

        hanging.forEach(Slots.Slot::release);
        assertThat(fill(n -> new Slots.Route("large" + n, false), 1_000_000))
                .as("about 32 MB")
                .isEqualTo(34);
    }

    @Test
    void oneEndpointsLargeEventsLeaveRoomForOthers() throws InterruptedException {
        assertThat(fill(n -> new Slots.Route("large", false), 5_000_000)).isOne();
        assertThat(fill(n -> new Slots.Route("other" + n, false), 100)).isGreaterThan(1700);
    }
}
