package dev.rowpost.worker.flow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.queue.ClaimPlan;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.queue.Lane;
import dev.rowpost.queue.Marks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ClaimPlannerTest {
    private static final int LANES = 16;
    private static final ClaimedEvent EVENT = new ClaimedEvent(1, 1, (short) 0, "", 0, 1, 1, null, null);

    private final ClaimPlanner planner = new ClaimPlanner(10_000, 8 << 20, Duration.ofSeconds(30), SinkTraits.USUAL);

    private static List<Lane> lanes(ClaimPlan plan, int crashes) {
        return plan.laneOrder().stream()
                .limit(plan.maxLanes())
                .map(lane -> new Lane(lane, crashes, 0, false))
                .toList();
    }

    private static Marks processed(List<ClaimedEvent> events) {
        return new Marks(events, List.of(), List.of(), Map.of(), Map.of());
    }

    private ClaimPlan next() {
        return planner.plan(LANES, false, List.of());
    }

    /** The sizes of full claims in a row. */
    private List<Integer> sizesAt(int eventsASecond, int claims) {
        List<Integer> sizes = new ArrayList<>();
        for (int claim = 0; claim < claims; claim++) {
            ClaimPlan plan = next();
            int size = plan.maxEvents();
            sizes.add(size);
            planner.recordClaim(
                    plan,
                    lanes(plan, 0),
                    size,
                    size,
                    processed(Collections.nCopies(size, EVENT)),
                    Duration.ofSeconds(size).dividedBy(eventsASecond));
        }
        return sizes;
    }

    @Test
    void inABacklogLateAnswersGetEverySecondClaimAndTakeNoLanesTurn() {
        assertThat(sharesAFullClaim()).isTrue();
        List<Short> served = new ArrayList<>();
        for (int claim = 0; claim < 2 * LANES; claim++) {
            ClaimPlan plan =
                    planner.plan(LANES, false, planner.takesAnswers() ? List.of((short) 3, (short) 9) : List.of());
            List<Lane> locked = lanes(plan, 0);
            if (planner.fit(plan, locked).orElseThrow().kind() == ClaimPlan.Kind.OLDEST) {
                locked.forEach(lane -> served.add(lane.number()));
            }
        }

        assertThat(served).hasSize(LANES).doesNotHaveDuplicates();
    }

    private boolean sharesAFullClaim() {
        planner.recordNothingToDo();
        ClaimPlan plan = next();
        assertThat(plan.maxLanes()).isEqualTo(LANES);
        return planner.shouldShare(plan, lanes(plan, 0), plan.maxEvents());
    }

    @Test
    void claimsGrowToTheBatchSizeForAFastSink() {
        assertThat(sizesAt(50_000, 5)).containsExactly(200, 800, 3200, 10_000, 10_000);
    }

    @Test
    void aClaimLooksForNoMoreEventsThanFitItsBytes() {
        sizesAt(50_000, 5);
        ClaimPlan plan = next();
        List<ClaimedEvent> large =
                Collections.nCopies(2048, new ClaimedEvent(1, 1, (short) 0, "", 0, 4096, 1, null, null));
        planner.recordClaim(
                plan,
                lanes(plan, 0),
                large.size(),
                large.stream().mapToLong(ClaimedEvent::size).sum(),
                processed(large),
                Duration.ofMillis(100));

        assertThat(sizesAt(50_000, 3)).containsExactly(1843, 7372, 10_000);
    }

    @Test
    void aSlowSinkGetsAboutASecondsEventsFromOneLane() {
        assertThat(sizesAt(400, 5)).last().satisfies(size -> assertThat(size).isBetween(400, 410));
        assertThat(sharesAFullClaim()).isTrue();
        assertThat(next().maxLanes()).isOne();
    }

    /** A backfill's chunk is as large as a claim, and would never fill one that has only some of the lanes. */
    @Test
    void aFastSinkKeepsAllLanesWhileItsClaimsAreStillSmall() {
        sizesAt(20_000, 1);

        assertThat(sharesAFullClaim()).isFalse();
    }

    @Test
    void afterALostClaimTheNextStartsOverWithOneLane() {
        sizesAt(50_000, 5);
        planner.recordLostClaim(false);
        assertThat(next().maxEvents()).isEqualTo(10_000);
        planner.recordLostClaim(true);

        assertThat(next().maxEvents()).isEqualTo(200);
        assertThat(next().maxLanes()).isOne();
    }

    @Test
    void aLaneWhoseEventsCantBeReadDoesntKeepTheTurn() {
        ClaimPlan plan = next();
        planner.fit(plan, lanes(plan, 0).subList(0, 1));
        assertThat(next().laneOrder().get(0)).isEqualTo(plan.laneOrder().get(1));
    }

    @Test
    void aLaneThatHasCrashedTwiceIsClaimedAloneAndOneEventAtATime() {
        ClaimPlan wide = next();
        assertThat(planner.fit(wide, lanes(wide, 2))).isEmpty();

        ClaimPlan plan = next();
        assertThat(plan.maxLanes()).isOne();
        assertThat(planner.fit(plan, lanes(plan, 2)).orElseThrow().maxEventsPerLane())
                .isOne();
    }
}
