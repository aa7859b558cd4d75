/**
 * Checks this build against the last release, whose jar is built from git history. {@code PublicSurfaceIT} compares
 * what the two jars offer to users, and {@code UpgradeIT} upgrades a database that the released jar has filled.
 * Both use Rowpost only through its jars and SQL.
 */
@NullMarked
package dev.rowpost.compatibility;

import org.jspecify.annotations.NullMarked;
