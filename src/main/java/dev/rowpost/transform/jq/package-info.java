/**
 * Runs jq expressions with the library jackson-jq, within limits and without losing digits.
 *
 * <p>{@code Query} is one expression. The library has no limits of its own, so {@code TreeGuard} wraps every node of a
 * parsed expression to charge its results to a {@code Budget}, and {@code ArrayIndex} charges one search that no
 * node shows. {@code Builtins}, {@code Dates}, {@code Loops},
 * {@code Searches}, {@code Regexes} and {@code Operators} add what the library lacks.
 * {@code JsonValues} reads and writes JSON, and keeps each number's text.
 */
@NullMarked
package dev.rowpost.transform.jq;

import org.jspecify.annotations.NullMarked;
