/**
 * Writes PostgreSQL's text of a value as JSON, from bytes to bytes. It knows nothing of events or tables.
 *
 * <p>The output is valid JSON on one line, whatever the text is: a text that doesn't parse as its type is written as a
 * string. Recursion follows the nesting of types, never that of values, so no value can overflow the stack.
 *
 * <p>Read {@code ValueType} first, then {@code ScalarType}, which names the class for each built-in type, and
 * {@code JsonOutput}.
 */
@NullMarked
package dev.rowpost.event.json;

import org.jspecify.annotations.NullMarked;
