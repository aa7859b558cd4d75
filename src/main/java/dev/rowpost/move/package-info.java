/**
 * The commands that move a database: {@code move}, {@code cutover} and {@code uninstall}.
 *
 * <p>For {@code move}, read {@code Mover}, then {@code Preparation} for the checks and the schema, and {@code MoveSteps} for
 * the rest. {@code MoveRecord} is its state in the target, and {@code Move} is what the cut-over needs of it. The target's
 * triggers are enabled only while delivery is paused, and each step can be repeated.
 *
 * <p>{@code Cutover} has the connections for comparing what no queue carries. {@code Losses} finds the data that the target
 * lacks, {@code SchemaComparison} the definitions, and {@code LeftBehind} has what the user accepts. {@code Sequences} moves
 * the sequences on. {@code ChangeWatch} and {@code LastLook} show whether either database changed meanwhile.
 *
 * <p>For {@code cutover --live}, read {@code LiveComparison} and {@code LiveTable}. {@code SourceChanges} and {@code TargetLog}
 * report each database's writes. A row counts as exact only if it was seen equal after its last write on either side.
 *
 * <p>A {@code Schema} is a set of {@code Fact}s and {@code Privilege}s. {@code CatalogRows} finds the objects in every
 * system catalog, so a kind that Rowpost doesn't know is still compared. {@code facts.sql} gives the usual kinds their
 * statements. {@code Definitions} compares two schemas, and {@code Plan} orders the statements.
 *
 * <p>{@code Uninstall} removes Rowpost from the source. {@code OwnObjects} tells both commands
 * what in schema {@code rowpost} is Rowpost's. It reads the names from the migration scripts, except those of a queue's own tables.
 */
@NullMarked
package dev.rowpost.move;

import org.jspecify.annotations.NullMarked;
