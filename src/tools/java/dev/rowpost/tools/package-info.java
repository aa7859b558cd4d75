/** What the launcher adds to the jar's commands. None of it ships. */
@NullMarked
package dev.rowpost.tools;

import org.jspecify.annotations.NullMarked;
