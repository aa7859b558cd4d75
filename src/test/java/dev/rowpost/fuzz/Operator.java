package dev.rowpost.fuzz;

import dev.rowpost.api.Sink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import dev.rowpost.verify.QueueCopy;
import dev.rowpost.verify.VerifyOptions;
import dev.rowpost.worker.SteppedWorker;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.sql.DataSource;

/** Does what {@code rowpost.problems} and the errors of failed events say, and nothing else. */
record Operator(
        TestDatabase source, TestDatabase copy, DataSource pool, SteppedWorker worker, Sink sink, Journal journal) {
    private static final Pattern ADVICE =
            Pattern.compile("(?:run there|do there the like of): (ALTER TABLE (\\S+) .*)", Pattern.DOTALL);
    // A column that has left the copy's primary key stays NOT NULL, and a new one may take its name.
    private static final String STILL_REQUIRED = """
            SELECT format('ALTER TABLE %I ALTER %I DROP NOT NULL', m[2], m[1])
            FROM rowpost.events, regexp_match(last_error, '^null value in column "(.*)" of relation "(.*)" violates') m
            WHERE status = 'failed' AND m IS NOT NULL""";
    private static final int MOST_FIXES = 20;

    List<String> problems() {
        return source.lines("SELECT problem FROM rowpost.problems WHERE queue = 'copy'");
    }

    /** Delivers all that is queued, and applies each fix that this takes, short of a repair. */
    void deliver() {
        for (int fixes = 0; fixes < MOST_FIXES; fixes++) {
            List<String> calls = source.lines(
                    "SELECT fix FROM rowpost.problems WHERE fix ~ '^SELECT rowpost.(capture|backfill)' ORDER BY fix DESC");
            if (!calls.isEmpty()) {
                journal.note("operator", calls.get(0));
                journal.count("fix: capture or backfill again", 1);
                source.run(calls.get(0));
                continue;
            }
            worker.drain();
            List<Matcher> advice = problems().stream()
                    .map(ADVICE::matcher)
                    .filter(Matcher::find)
                    .toList();
            List<String> required = source.lines(STILL_REQUIRED);
            if (!required.isEmpty()) {
                alterCopy(required.get(0), "");
                source.run("SELECT rowpost.requeue('copy')");
            } else if (!advice.isEmpty()) {
                alterCopy(advice.get(0).group(1), advice.get(0).group(2));
            } else if (source.number("SELECT sum(pending + retrying) FROM rowpost.queues WHERE queue = 'copy'") == 0) {
                return;
            }
        }
        throw new AssertionError("Delivery doesn't finish: " + problems());
    }

    /** The copy's rows may not convert, or may lack a new key. The repair that is due anyway brings them back. */
    private void alterCopy(String sql, String table) {
        journal.note("operator, in the copy", sql);
        journal.count("fix: alter the copy", 1);
        try {
            copy.run(sql);
        } catch (Session.Failure e) {
            journal.note("operator, in the copy", "-- " + e.sqlState() + ", so again when empty");
            copy.run("TRUNCATE " + table).run(sql.replaceFirst("(?s) USING .*", " USING NULL"));
        }
    }

    boolean isToldToRepair(Table table) {
        String told =
                "SELECT count(*) FROM rowpost.events WHERE status = 'failed' AND source = ? AND last_error LIKE '%verify --repair'";
        return source.number(told, table.sql()) > 0;
    }

    /** Gives up on events whose error says so, or whose text was of a type that the column no longer has. */
    void discardOutdated(Table table) {
        String discard = """
                SELECT rowpost.discard('copy', ARRAY(
                    SELECT id FROM rowpost.events WHERE queue = 'copy' AND source ~ ('[.]' || ? || '(_renamed)?$')
                        AND status = 'failed' AND (? OR last_error LIKE '%discard it%')))""";
        for (long count = 1; count > 0; deliver()) {
            count = source.number(discard, table.origin, table.retyped);
            journal.count("fix: discard an outdated event", count);
        }
    }

    /** {@code rowpost verify --repair}, with the worker's turn after each walk. */
    void repair(Table table) throws SQLException, InterruptedException {
        journal.note("operator", "-- verify --repair " + table.sql());
        VerifyOptions.Meter meter = new VerifyOptions.Meter() {
            @Override
            public void update(long done, long estimate) {}

            @Override
            public void close() {
                deliver();
            }
        };
        new QueueCopy(pool, "copy", sink, false)
                .verify(table.sql(), QueueCopy.Mode.REPAIR, new VerifyOptions(Duration.ofMillis(50), 5, task -> meter));
        deliver();
    }
}
