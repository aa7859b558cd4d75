/**
 * Claims and marks events. This is the only package that knows the private tables.
 *
 * <p>Whatever moves a lane's events holds the lane's row lock, and a claim lasts as long as its transaction. An event is
 * pending until a mark moves it away: nothing here compares an id or a time to decide what is still to do. No session
 * state outlives a transaction, so a pooler in transaction mode works.
 */
@NullMarked
package dev.rowpost.queue;

import org.jspecify.annotations.NullMarked;
