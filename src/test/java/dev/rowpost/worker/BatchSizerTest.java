package dev.rowpost.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Options;
import dev.rowpost.testing.MemorySink;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BatchSizerTest {
    private final BatchSizer sizer =
            new BatchSizer(new Route("q", QueueSettings.read(new Options("q", Map.of())), MemorySink.stream()));

    /** The sizes of five full claims in a row. */
    private List<Integer> sizesAt(int eventsASecond) {
        List<Integer> sizes = new ArrayList<>();
        for (int claim = 0; claim < 5; claim++) {
            sizes.add(sizer.rows());
            sizer.learn(
                    sizer.rows(), true, true, Duration.ofSeconds(sizer.rows()).dividedBy(eventsASecond));
        }
        return sizes;
    }

    @Test
    void claimsGrowToTheBatchSizeForAFastSink() {
        assertThat(sizesAt(50_000)).containsExactly(200, 800, 3200, 10_000, 10_000);
    }

    @Test
    void aSlowSinkGetsAboutASecondsEventsFromOneLane() {
        assertThat(sizesAt(400)).last().satisfies(rows -> assertThat(rows).isBetween(400, 410));
        assertThat(sizer.isSlow()).isTrue();
        assertThat(sizer.lanesInBacklog(16)).isOne();
    }

    /** A backfill's chunk is as large as a claim, and would never fill one that has only some of the lanes. */
    @Test
    void aFastSinkKeepsAllLanesWhileItsClaimsAreStillSmall() {
        sizer.learn(200, true, true, Duration.ofMillis(10));

        assertThat(sizer.isSlow()).isFalse();
    }

    @Test
    void aClaimThatRanOutOfTimeStartsOverWithOneLane() {
        sizesAt(50_000);
        sizer.overran();

        assertThat(sizer.rows()).isEqualTo(200);
        assertThat(sizer.mostLanes()).isOne();
    }
}
