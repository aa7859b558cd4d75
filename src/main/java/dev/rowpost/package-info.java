/** The library's entry point. The public API is this package, {@code dev.rowpost.api} and {@code dev.rowpost.spring}. */
@NullMarked
package dev.rowpost;

import org.jspecify.annotations.NullMarked;
