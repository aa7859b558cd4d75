/**
 * Runs jq expressions with the library jackson-jq, within limits and without losing digits.
 *
 * <p>{@code Query} is one expression. {@code Precedence}, {@code Names} and {@code RegexSyntax} refuse it if the library
 * would not give jq's result. The library has no limits of its own, so {@code TreeGuard} wraps every node of a parsed
 * expression to charge its results to a {@code Budget}, and {@code ArrayIndex} charges one search that no node shows.
 * {@code Regrouping}, {@code Corrections} and {@code Operators} replace wrong nodes. {@code Builtins}, with {@code Dates},
 * {@code Loops}, {@code Searches}, {@code Sorting} and {@code Regexes}, replaces wrong functions and adds missing ones.
 * {@code JsonValues} reads and writes JSON, and {@code ExactNumber} has each number's text.
 */
@NullMarked
package dev.rowpost.transform.jq;

import org.jspecify.annotations.NullMarked;
