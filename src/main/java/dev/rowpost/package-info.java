/** The library's entry point. Only this package and {@code dev.rowpost.api} are public API. */
@NullMarked
package dev.rowpost;

import org.jspecify.annotations.NullMarked;
