/**
 * Checks the promises while workers, connections, servers and sinks fail. It imports nothing of the product: workers
 * are processes of the jar, and the truth is a ledger that the writers keep in their own transactions.
 */
@NullMarked
package dev.rowpost.tools.crash;

import org.jspecify.annotations.NullMarked;
