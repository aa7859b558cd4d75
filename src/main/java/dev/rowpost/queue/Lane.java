package dev.rowpost.queue;

import java.util.List;

/**
 * A lane that a claim has locked. Its crash count finds an event that kills every worker that takes it, in two steps:
 * after two crashes the lane's events are claimed singly, and after seven the event at its head is failed unread.
 *
 * @param number from 0
 * @param crashes how many claims have ended without a commit on the events that are now at its head
 * @param lastClaim the id of the transaction that locked it before
 * @param abandoned whether that one ended without a commit
 */
public record Lane(short number, int crashes, long lastClaim, boolean abandoned) {
    /** The most events that a claim reads after no crash, and after one. So at most 100 are ever claimed singly. */
    static final List<Integer> DEPTH_BY_CRASHES = List.of(ClaimPlan.LANE_DEPTH, 100);

    static final int CRASHES_TO_CLAIM_SINGLY = DEPTH_BY_CRASHES.size();
    private static final int CRASHES_TO_FAIL = 7;

    public int maxEvents() {
        return isClaimedSingly() ? 1 : DEPTH_BY_CRASHES.get(crashes);
    }

    public boolean isClaimedSingly() {
        return crashes >= CRASHES_TO_CLAIM_SINGLY;
    }

    /** Whether its first event is taken to be the cause of the crashes. */
    public boolean hasFatalEvent() {
        return crashes >= CRASHES_TO_FAIL;
    }
}
