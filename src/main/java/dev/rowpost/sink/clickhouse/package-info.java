/**
 * The {@code clickhouse} sink. It only inserts: each change is a new version of its row in a {@code ReplacingMergeTree}, and a
 * delete is a version with a mark. A view shows each key's highest version, so a write that comes late or twice changes nothing.
 * Values are converted here and sent in binary, because ClickHouse rounds and clamps what it parses.
 *
 * <p>Read {@code ClickHouseSink} first, then {@code BatchWriter}, {@code Generations} and {@code Insert}. {@code Targets} finds a
 * {@code Copy}'s table: {@code OwnTables} and {@code Rebuild} alter those that Rowpost made, and {@code UsersTables} checks the
 * others. {@code ColumnTypes} has the types. {@code ChunkLoader} writes past the queue, and {@code TableReader} reads rows back.
 */
@NullMarked
package dev.rowpost.sink.clickhouse;

import org.jspecify.annotations.NullMarked;
