/** Tests of {@code capture_view}, from the triggers to the sink. */
@NullMarked
package dev.rowpost.view;

import org.jspecify.annotations.NullMarked;
