/**
 * The two commands that end the move of a database.
 *
 * <p>{@code Cutover} compares what no queue carries: {@code Losses} finds the data that the target lacks,
 * {@code Sequences} moves its sequences on, and {@code Definitions} lists the DDL that it lacks. They work on the
 * catalogs of both databases. {@code Uninstall} removes Rowpost from the source. {@code OwnObjects} tells both commands
 * what in schema {@code rowpost} is Rowpost's, so a new table, view or public function must be named there.
 */
@NullMarked
package dev.rowpost.move;

import org.jspecify.annotations.NullMarked;
