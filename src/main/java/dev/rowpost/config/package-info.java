/**
 * Reads {@code rowpost.yaml} and the environment into {@link dev.rowpost.api.Options}. It connects to nothing and knows
 * no sink. An error names a place in the file and never quotes a value, since any value may be a secret.
 *
 * <p>Read {@code Configuration} first. {@code YamlFile} and {@code YamlTree} parse the file, and {@code Variables}
 * fills in environment variables and secret files. {@code InputFiles} reads all files, and tells a worker when one has changed.
 */
@NullMarked
package dev.rowpost.config;

import org.jspecify.annotations.NullMarked;
