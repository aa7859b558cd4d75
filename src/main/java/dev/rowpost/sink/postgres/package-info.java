/**
 * The {@code postgres} sink. A batch is one transaction in the target: lock the lanes (the <em>fence</em>), delete,
 * update, insert, confirm the claim, commit. Values are sent as their exact text. The sink keeps no table, function or
 * session state of its own in the target, and changes its schema only under {@code create_tables}.
 *
 * <p>To follow a batch, read {@code PostgresSink}, {@code TargetTransaction}, {@code Fence}, {@code BatchWriter},
 * {@code PlainWriter} and {@code WriteStatements}. {@code Bindings} finds, checks and alters the target's tables.
 * {@code PostgresCopyReader} reads them back for verify.
 */
@NullMarked
package dev.rowpost.sink.postgres;

import org.jspecify.annotations.NullMarked;
