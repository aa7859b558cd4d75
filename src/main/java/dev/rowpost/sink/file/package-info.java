/**
 * The {@code file} sink. It appends JSON Lines, and syncs them to disk before it answers. Threads and processes append
 * under a lock. Whoever gets the lock first repairs a last line that a crash left incomplete. The sink touches no other
 * file.
 *
 * <p>Read {@code FileSink} first, then {@code LineBuffer}, {@code SharedFile} and {@code OpenFile}.
 */
@NullMarked
package dev.rowpost.sink.file;

import org.jspecify.annotations.NullMarked;
