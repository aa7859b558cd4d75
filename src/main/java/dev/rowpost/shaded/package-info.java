/** The build puts the library's private copies of Flyway, jOOQ and HttpClient beneath this package. */
@NullMarked
package dev.rowpost.shaded;

import org.jspecify.annotations.NullMarked;
