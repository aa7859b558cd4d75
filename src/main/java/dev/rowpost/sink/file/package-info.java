/**
 * The {@code file} sink: JSON Lines, on disk before they are answered for. Threads and processes take turns to append,
 * and whoever has the turn first mends what a crash left of the last line. It touches its file and nothing else.
 */
@NullMarked
package dev.rowpost.sink.file;

import org.jspecify.annotations.NullMarked;
