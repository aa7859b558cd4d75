/**
 * An interpreter of jq that gives the text of jq 1.7.1, within limits and without losing digits. What it can't do as jq
 * does, it refuses at the start. {@code GeneratedQueryTest} holds it to that, and a new function needs a place in that
 * test's grammar.
 *
 * <p>Read in this order:
 *
 * <ol>
 *   <li>{@code Value} is a JSON value, and {@code JsonValues} reads and writes one. {@code Num} keeps a number's text.
 *   <li>{@code Query} is one expression. {@code Parser} and {@code TermParser} compile it to an {@code Expr}.
 *   <li>{@code Control}, {@code Access}, {@code Construction}, {@code Assignments} and {@code Loops} make each kind of
 *       {@code Expr}. An {@code Env} holds its variables, and a {@code Path} its place in the input.
 *   <li>{@code Builtins} lists the functions that are written in Java, and {@code Definitions} has those written in jq.
 *   <li>Every loop and call counts towards the run's {@code Budget}.
 * </ol>
 */
@NullMarked
package dev.rowpost.transform.jq;

import org.jspecify.annotations.NullMarked;
