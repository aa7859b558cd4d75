package dev.rowpost.api;

import java.sql.Connection;
import java.sql.SQLException;

/** Statements on one of the worker's connections to the source. They must not end its transaction or close it. */
@FunctionalInterface
public interface SourceQuery<T> {
    /** Runs the statements, and returns their result. */
    T ask(Connection source) throws SQLException;
}
