/** The one-screen story: a timestamp job and a Rowpost worker copy the same table. It uses only the public API. */
@NullMarked
package dev.rowpost.tools.demo;

import org.jspecify.annotations.NullMarked;
