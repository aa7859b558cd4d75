package dev.rowpost.api;

/** The source database, as a sink sees it between claims. */
public interface SourceDatabase {
    /** The name of the sink's queue. */
    String queue();

    /** Runs the query in a short transaction of its own, and commits. Let its exception through to the worker. */
    <T> T transact(SourceQuery<T> query);
}
