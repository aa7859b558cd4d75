/**
 * The {@code opensearch} sink, which also serves Elasticsearch: one document a row, written by {@code _bulk}. Each write
 * carries its event's number as the version, so the index itself refuses one that comes late.
 */
@NullMarked
package dev.rowpost.sink.opensearch;

import org.jspecify.annotations.NullMarked;
