/**
 * Turns queued row images into events, and events into JSON. It touches no database and knows only {@code api}.
 *
 * <p>An image is a row as {@code hstore_send} writes it: column names with each value's exact text, and no types. A
 * {@link dev.rowpost.event.TableHistory} supplies the types and the column order. Whatever depends only on an image's
 * names is worked out once, as a layout, so that an event goes from the image's bytes to JSON bytes with no object for
 * any value.
 *
 * <p>The output is valid JSON on one line whatever the text of a value is: text that doesn't parse as its column's type
 * goes out as a string. Recursion follows the nesting of types, never that of values.
 */
@NullMarked
package dev.rowpost.event;

import org.jspecify.annotations.NullMarked;
