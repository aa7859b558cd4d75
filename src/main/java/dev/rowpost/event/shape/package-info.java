/**
 * Keeps a table's names and types over time. A <em>shape</em> is the table's name, columns and key, as they were once
 * seen in the catalog. An image has only column names, and may have been written before any number of
 * {@code ALTER TABLE}s, so the shapes are needed to tell which column and type each name meant.
 *
 * <p>Read {@code Shape} first, then {@code ColumnResolver} and {@code NameMatch}.
 */
@NullMarked
package dev.rowpost.event.shape;

import org.jspecify.annotations.NullMarked;
