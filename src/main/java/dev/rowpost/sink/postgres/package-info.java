/**
 * The {@code postgres} sink. A batch is one transaction in the target: take the fence, delete, update, insert, confirm
 * the claim, commit. Values go as their exact text. The sink keeps no table, function or session state of its own in
 * the target, and changes its schema only under {@code create_tables}.
 */
@NullMarked
package dev.rowpost.sink.postgres;

import org.jspecify.annotations.NullMarked;
