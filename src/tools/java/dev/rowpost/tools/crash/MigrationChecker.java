package dev.rowpost.tools.crash;

import dev.rowpost.tools.Session;
import dev.rowpost.tools.crash.Verdict.Breach;
import java.util.List;

/** Checks that the copy has followed the {@link Migrator}, with nobody acting. */
final class MigrationChecker {
    private static final String TABLES = """
            SELECT oid::regclass FROM pg_class
            WHERE (relnamespace = 'shop'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition) OR oid = 'items'::regclass""";

    /** A stream sink is never sent a table again unasked, so its queue may still ask for a backfill. */
    private static final String PROBLEMS =
            """
            SELECT concat_ws(': ', queue, problem) FROM rowpost.problems
            WHERE queue IN ('copy', '%s', '%s', '%s') OR (fix LIKE 'rowpost backfill %%') IS NOT TRUE
            UNION ALL SELECT r::text FROM rowpost.repairs r WHERE finished_at IS NULL""".formatted(AddedSink.OPENSEARCH.queue(), AddedSink.CLICKHOUSE.queue(), AddedSink.REDIS_CACHE.queue());

    private MigrationChecker() {}

    static Verdict check(Session source, Session target) {
        Verdict verdict = new Verdict();
        source.lines(PROBLEMS).forEach(problem -> verdict.add(Breach.PROBLEM_LEFT, problem));
        for (String table : source.lines(TABLES)) {
            // The copy keeps the columns that the source has dropped.
            List<String> columns = Migrator.columns(source, table);
            String digest = "SELECT count(*), md5(string_agg(ROW(%1$s)::text, ',' ORDER BY ROW(%1$s)::text)) FROM %2$s"
                    .formatted(String.join(", ", columns), table);
            if (target.text("SELECT to_regclass(?) IS NULL", table).equals("t")
                    || !Migrator.columns(target, table).containsAll(columns)
                    || !source.text(digest).equals(target.text(digest))) {
                verdict.add(Breach.NOT_FOLLOWED, table);
            }
        }
        return verdict;
    }

    /** The check, while the copy has a row that a dropped partition might have left. */
    static Verdict control(Session source, Session target) {
        target.run("BEGIN; INSERT INTO shop.readings (id, visits) VALUES (2000, 0)");
        try {
            return check(source, target);
        } finally {
            target.run("ROLLBACK");
        }
    }
}
