/**
 * Installs and upgrades the schema with Flyway, and checks that a database's schema fits this release.
 *
 * <p>An installation is one transaction, and so is each of the DBA's scripts. An upgrade is a series of short ones, which
 * {@link dev.rowpost.schema.Upgrade} runs. {@code rowpost._installation} says which version
 * is installed, and Flyway's history is updated to match, because a printed script writes no history. Of Rowpost's tables this
 * package touches only that one and the two histories.
 */
@NullMarked
package dev.rowpost.schema;

import org.jspecify.annotations.NullMarked;
