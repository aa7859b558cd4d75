/** Installs and upgrades the schema with Flyway, and checks that a database's schema fits this release. */
@NullMarked
package dev.rowpost.schema;

import org.jspecify.annotations.NullMarked;
