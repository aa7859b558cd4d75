/**
 * Shows how the queues are doing: the rows behind {@code status} and {@code doctor}, and a worker's health checks,
 * metrics and console. It reads only the public views {@code queues}, {@code backfills}, {@code repairs} and
 * {@code problems}, so it needs no more than monitor access, and it changes nothing. What it serves over HTTP has no row data.
 *
 * <p>Read {@code Views} first, then {@code MonitorServer}, {@code SnapshotCache} and {@code QueueMeters}.
 */
@NullMarked
package dev.rowpost.monitor;

import org.jspecify.annotations.NullMarked;
