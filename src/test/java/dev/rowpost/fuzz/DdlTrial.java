package dev.rowpost.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import dev.rowpost.worker.SteppedWorker;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** One seed of {@link RandomDdlTest}. A superuser runs the DDL and the fixes, and an admin without other rights the rest. */
final class DdlTrial {
    private static final int STEPS = 12;

    private final Dice dice;
    private final Journal journal;
    private final Session superuser;
    private final Session admin;
    private final DdlScript script;
    private final List<SteppedWorker> workers;

    DdlTrial(long seed, TestDatabase db, Journal journal) {
        this.journal = journal;
        dice = new Dice(seed);
        superuser = db.superuser();
        String app = TestServer.get().createRole("app");
        String worker = TestServer.get().createRole("worker");
        db.run("SELECT rowpost.grant_access(?, 'admin'), rowpost.grant_access(?, 'worker')", app, worker);
        superuser.run("""
                GRANT CREATE ON DATABASE %s TO %s;
                CREATE FOREIGN DATA WRAPPER nothing;
                CREATE SERVER nowhere FOREIGN DATA WRAPPER nothing""".formatted(db.name(), app));
        if (seed % 2 == 0) { // Only then may workers follow the DDL.
            superuser.run("GRANT %s TO %s".formatted(app, TestServer.get().owner()));
        }
        admin = db.session(app).run(DdlScript.START);
        script = new DdlScript(
                dice, superuser, List.of(app, worker, TestServer.get().owner()));
        workers = List.of(Workers.open(db, "q", MemorySink.stream()), Workers.open(db, "r", MemorySink.stream()));
    }

    void run() {
        for (int step = 0; step < STEPS; step++) {
            for (int left = dice.between(1, 4); left > 0; ) {
                left -= attempt(script.next()) ? 1 : 0;
            }
            readViews();
            tryFixes();
            tryToStop();
            // Both matter: DDL that a worker has recorded, and DDL that it hasn't.
            if (dice.oneIn(3)) {
                journal.note("worker", "SELECT rowpost._refresh('q'), rowpost._refresh('r');");
                admin.run("SELECT rowpost._refresh('q'), rowpost._refresh('r')");
                workers.forEach(SteppedWorker::pass);
                workers.forEach(SteppedWorker::tidy);
                assertThat(superuser.lines("SELECT last_error FROM rowpost._follow_failure"))
                        .as("following may refuse, but must not trip over its own statements")
                        .noneMatch(error -> error.matches("(?s).*(ambiguous|violates|null value|syntax error).*"));
            }
        }
    }

    /** Returns whether the statement ran. Rowpost may refuse a call, but only with an error that it raises on purpose. */
    private boolean attempt(String statement) {
        try {
            superuser.run(statement);
        } catch (Session.Failure e) {
            String message = String.valueOf(e.getMessage());
            boolean refused = statement.startsWith("SELECT rowpost.")
                    && message.matches("(?s).*Where: PL/pgSQL function [^\n]* at RAISE.*");
            if (message.contains("PL/pgSQL function") && !refused) {
                journal.note("failed", statement + ";");
                throw e;
            }
            return false;
        }
        journal.note("step", statement + ";");
        journal.count("statements", 1);
        return true;
    }

    private void readViews() {
        for (String view : List.of("queues", "captures", "links", "backfills", "events")) {
            admin.run("TABLE rowpost." + view);
        }
    }

    /** Each fix must run, and one that isn't a query for more detail must end its problem. A few are kept. */
    private void tryFixes() {
        Set<String> tried = new HashSet<>();
        String kept = null;
        for (List<String> row :
                admin.rows("SELECT fix, problem FROM rowpost.problems WHERE fix_kind = 'sql' ORDER BY 1, 2")) {
            String fix = Objects.requireNonNull(row.get(0));
            if (!tried.add(fix)) {
                continue;
            }
            journal.note("tried", "-- " + fix);
            journal.count("fixes", 1);
            superuser.run("BEGIN").run(fix);
            if (!fix.contains("FROM rowpost.events")) {
                assertThat(superuser.lines("SELECT problem FROM rowpost.problems WHERE fix = ?", fix))
                        .as("the problems after %s", fix)
                        .doesNotContain(row.get(1));
            }
            superuser.run("ROLLBACK");
            // Other tests share the roles.
            if (dice.oneIn(4) && !fix.startsWith("ALTER ROLE")) {
                kept = fix;
            }
        }
        if (kept != null) {
            journal.note("fix", kept);
            superuser.run(kept);
        }
    }

    private void tryToStop() {
        List<String> captures = superuser.lines(
                "SELECT format('%L, %s', name, source::oid) FROM rowpost._capture JOIN rowpost._queue q ON q.id = queue_id WHERE active");
        admin.run("BEGIN; SELECT rowpost.uncapture('q', NULL), rowpost.uncapture('r', NULL)");
        captures.forEach(capture -> admin.run("SELECT rowpost.uncapture(" + capture + ")"));
        assertThat(admin.lines("TABLE rowpost.captures")).isEmpty();
        admin.run("TABLE rowpost.problems; ROLLBACK");

        admin.run("BEGIN; SELECT rowpost.drop_queue('q', force => true), rowpost.drop_queue('r', force => true)");
        assertThat(admin.lines("SELECT tgname FROM pg_trigger WHERE tgname LIKE '!rowpost%'"))
                .isEmpty();
        admin.run("ROLLBACK");
    }
}
