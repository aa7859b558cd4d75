package dev.rowpost.queue;

/**
 * A lane that a claim holds.
 *
 * @param number from 0
 * @param crashes how many claims have died on the events that are now at its head
 * @param lastHolder the transaction that held it before
 * @param abandoned whether that one ended without a commit
 */
public record Lane(short number, int crashes, long lastHolder, boolean abandoned) {}
