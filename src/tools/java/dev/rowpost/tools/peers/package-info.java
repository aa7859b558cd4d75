/**
 * Other projects' programs, for tests and benchmarks. Each has a folder under {@code src/tools/peers} and runs in a JVM
 * of its own, so that its libraries never meet Rowpost's. Servers listen on loopback only.
 */
@NullMarked
package dev.rowpost.tools.peers;

import org.jspecify.annotations.NullMarked;
