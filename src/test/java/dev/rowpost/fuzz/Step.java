package dev.rowpost.fuzz;

/**
 * Something for a session to run.
 *
 * @param kind what the tally counts it as
 * @param then brings the model up to date, once the SQL has succeeded
 */
record Step(String kind, String sql, Runnable then) {
    Step(String kind, String sql) {
        this(kind, sql, () -> {});
    }
}
