/**
 * Reads {@code rowpost.yaml} and the environment into {@link dev.rowpost.api.Options}. It connects to nothing and knows
 * no sink. An error names a place in the file and never quotes a value, since any value may be a secret.
 */
@NullMarked
package dev.rowpost.config;

import org.jspecify.annotations.NullMarked;
