package dev.rowpost.spring;

import dev.rowpost.api.Op;
import org.jspecify.annotations.Nullable;

/**
 * A committed change of a captured row. A column goes to the property of its own name, or of that name in camel case.
 *
 * @param op an insert, an update, a delete, or a backfill's read
 * @param before the row before an update or a delete, else null
 * @param after the row now, or null after a delete
 * @param <T> the type that rows are mapped to
 */
public record Change<T>(Op op, @Nullable T before, @Nullable T after) {}
