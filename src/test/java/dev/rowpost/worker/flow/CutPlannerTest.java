package dev.rowpost.worker.flow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.queue.Cut;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CutPlannerTest {
    private final CutPlanner planner = new CutPlanner(100);

    @Test
    void aCutGrowsInStepsAndByALimitedNumberOfEventsForOneWaitingEvent() {
        List<Long> sizes = new ArrayList<>();
        for (Cut.Closed cut = cut(1000); planner.shouldGrow(cut, 7); cut = cut(sizes.get(sizes.size() - 1))) {
            sizes.add(planner.largerSize(cut).orElseThrow());
        }

        assertThat(sizes).containsExactly(4000L, 16_000L, 64_000L, 251_000L);
        assertThat(planner.shouldGrow(cut(251_000), 8)).isTrue();
    }

    @Test
    void onlyTwoFailuresAtAboutTheSamePlaceLeadToATrial() {
        planner.recordFailure(500);
        planner.recordFailure(900);
        assertThat(planner.wantsTrial()).isFalse();

        planner.recordFailure(950);
        assertThat(planner.wantsTrial()).isTrue();

        planner.recordSuccess();
        assertThat(planner.wantsTrial()).isFalse();
    }

    @Test
    void slowCutsWithAFixedCostShrinkButFillABatch() {
        planner.recordCut(cut(1000), Duration.ZERO, Duration.ofSeconds(50), true);
        assertThat(planner.events()).isEqualTo(100);

        planner.recordCut(cut(100), Duration.ZERO, Duration.ofSeconds(5), false);
        assertThat(planner.events()).isEqualTo(20);
    }

    private static Cut.Closed cut(long events) {
        return new Cut.Closed(events, events, 1, List.of(), false);
    }
}
