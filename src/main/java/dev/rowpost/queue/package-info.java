/**
 * Claims, reads and marks events. This is the only package that knows the private tables.
 *
 * <p>A transaction locks a lane's row before it moves any of the lane's events. An event is pending until a mark moves it
 * away: nothing here compares an id or a time to decide what is still to do. No session state outlives a transaction, so
 * a pooler in transaction mode works.
 *
 * <p>Read {@code Claim} first, then {@code EventFinder}, {@code EventReader} and {@code MarkWriter}. {@code QueueStore}
 * has the short transactions outside a claim. {@code CutClaim} and {@code EventCursor} find a {@code Cut}: the pending
 * events of some whole transactions.
 *
 * <p>The statistics of a queue's tables are always stale, so each statement is written to leave the planner one plan.
 */
@NullMarked
package dev.rowpost.queue;

import org.jspecify.annotations.NullMarked;
