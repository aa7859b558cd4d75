/**
 * Compares a table with its copy while both are written to. Each side is walked in its own key order, and its keys are
 * looked up on the other, so the orders need not agree. A row that differs is only a mismatch until it has stood still
 * with no event on its way. Memory is bounded, no transaction is long, and the copy is never written: repair queues
 * events.
 */
@NullMarked
package dev.rowpost.verify;

import org.jspecify.annotations.NullMarked;
