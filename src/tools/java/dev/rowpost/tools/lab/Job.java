package dev.rowpost.tools.lab;

/** A method at work on one stage. It is made while the table is still empty. */
interface Job extends AutoCloseable {
    /** The rows in a page. */
    int PAGE = 5;

    /** One scheduled run: it copies what it takes to be new. Only what it saved in the database outlives it. */
    void run();

    @Override
    default void close() {}

    /** Ends a run at once, as SIGKILL would. */
    final class Killed extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    /** Ends a run that would read the same page for ever. */
    final class Stuck extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }
}
