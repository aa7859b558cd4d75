/**
 * The command line. A command parses its arguments, calls the package that does the work, and prints: results to stdout
 * and all else to stderr. It throws what goes wrong, and {@code ErrorReporter} turns that into one line and an exit
 * code. Nothing depends on this package.
 *
 * <p>Read {@code Main} and {@code Context} first, then a command such as {@code RunCommand}.
 */
@NullMarked
package dev.rowpost.cli;

import org.jspecify.annotations.NullMarked;
