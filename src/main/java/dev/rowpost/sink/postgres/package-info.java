/**
 * The {@code postgres} sink. A claim is one transaction in the target: lock the lanes (the <em>fence</em>), delete,
 * update, insert, confirm the claim, commit. Values are sent as their exact text. The sink keeps no function or
 * session state in the target, and changes the copies' schema only under {@code create_tables}.
 *
 * <p>To follow a batch, read {@code PostgresSink}, {@code TargetTransaction}, {@code Fence}, {@code TargetBatch}, {@code BatchWriter},
 * {@code PlainWriter} and {@code WriteStatements}. {@code Bindings} finds and checks the target's tables.
 * {@code PostgresCopyReader} reads them back for verify.
 *
 * <p>For a table with no key, {@code CountedRows} prepares a batch, and {@code WholeCopy} loads, compares and repairs.
 *
 * <p>To follow a migration, read {@code SchemaPlanner}, which compares a copy with its {@code Original}, and then
 * {@code SchemaChanger}, which runs the plan. A repair and a delivery use the same two.
 */
@NullMarked
package dev.rowpost.sink.postgres;

import org.jspecify.annotations.NullMarked;
