/** Consumers in SQL, timers and subscriptions. */
@NullMarked
package dev.rowpost.outbox;

import org.jspecify.annotations.NullMarked;
