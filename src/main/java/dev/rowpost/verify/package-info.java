/**
 * Compares a table with its copy while both are written to. Each side is scanned in its own key order, and its keys are
 * looked up on the other side, so the orders need not agree. A row that differs is reported only if it still differs,
 * unchanged, when it has no undelivered event. Memory is bounded, and no transaction is long. The copy is never
 * written: repair queues events.
 *
 * <p>The entry points are {@code QueueCopy} and {@code TablePair}. Then read {@code Comparison}, which finds
 * mismatches, {@code Rechecker}, which confirms them, and {@code Repair}. A worker's repairs and checks do the same a
 * step at a time, with {@code StepComparison}, and a live cut-over for some keys, with {@code KeyComparison}.
 *
 * <p>A table with no key is the exception: {@code WholeComparison} has the sink compare and repair it in one transaction.
 */
@NullMarked
package dev.rowpost.verify;

import org.jspecify.annotations.NullMarked;
