/** Fixtures that tests share. */
@NullMarked
package dev.rowpost.testing;

import org.jspecify.annotations.NullMarked;
