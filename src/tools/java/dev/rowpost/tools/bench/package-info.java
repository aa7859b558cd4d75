/**
 * Measures Rowpost beside its peers, on the same rows and the same durable server. It drives Rowpost only through SQL,
 * the jar and the public Java API. A trial checks that every event arrived before it records a figure.
 */
@NullMarked
package dev.rowpost.tools.bench;

import org.jspecify.annotations.NullMarked;
