/**
 * Turns queued row images into {@link dev.rowpost.api.Event}s, and events into JSON. It touches no database.
 *
 * <p>An <em>image</em> is a row as {@code hstore_send} writes it: column names with each value's exact text, and no
 * types. The types and the column order come from the {@code shape} package, and {@code json} writes each value.
 * Whatever depends only on an image's names is worked out once, as a <em>layout</em>. An event therefore goes from the
 * image's bytes to JSON bytes with no object for any value.
 *
 * <p>Read {@code RawEvent} and {@code EventDecoder} first, then {@code RowEvent}, {@code TableHistory} and
 * {@code RowLayout}.
 */
@NullMarked
package dev.rowpost.event;

import org.jspecify.annotations.NullMarked;
