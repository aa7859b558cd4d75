package dev.rowpost.tools.lab;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One cell's experiment: two writers, a job and its copy, on ten products that the job has already copied. */
final class Stage implements AutoCloseable {
    /** Minutes pass without a wait: lab_time adds to a moment all the jumps that came before it. */
    private static final String SCHEMA = """
            DROP FUNCTION IF EXISTS lab_time, log() CASCADE;
            DROP TABLE IF EXISTS products, copy, checkpoint, jumps, log;
            CREATE TABLE products (
                id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
                price integer NOT NULL DEFAULT 100,
                updated_at timestamptz NOT NULL);
            CREATE TABLE copy (id bigint PRIMARY KEY, price integer NOT NULL);
            CREATE TABLE checkpoint AS SELECT timestamptz '-infinity' AS at, 0::bigint AS id;
            CREATE TABLE jumps (at timestamptz, length interval);
            CREATE FUNCTION lab_time(moment timestamptz) RETURNS timestamptz LANGUAGE sql
                RETURN moment + (SELECT coalesce(sum(length), '0') FROM jumps WHERE at < moment)""";

    final Database database;
    final Actor a;
    final Actor b;
    final Actor job;
    final Copy copy;

    /** The expression that writers put in {@code updated_at}. */
    final String stamp;

    private final List<String> timeline = Collections.synchronizedList(new ArrayList<>());
    private final List<List<String>> leftByRuns = new ArrayList<>();
    private final Session referee;
    private final Job running;
    private long stuckRuns;

    Stage(Database database, Method method) {
        this.database = database;
        referee = connect().run(SCHEMA);
        a = new Actor("A", connect(), timeline);
        b = new Actor("B", connect(), timeline);
        job = new Actor("job", connect(), timeline);
        copy = new Copy(job, referee);
        stamp = "lab_time(" + method.clock() + ")";
        running = method.job().apply(this);
    }

    private Session connect() {
        return database.session().run("SET application_name = 'lab'");
    }

    Score play(Hazard hazard) {
        b.run(
                "INSERT INTO products (updated_at) SELECT now() - interval '1 hour' * (11 - n) FROM generate_series(1, 10) n");
        sync();
        Score before = copy.score(0);
        if (before.lost() > 0) {
            throw new IllegalStateException("The method fails with no hazard at all");
        }
        timeline.add("\n-- The copy is right. Now: " + hazard.description());
        hazard.script().accept(this);
        timeline.add("\n-- Every transaction is over. The job gets one more run.");
        pass(10);
        sync();
        Score score = copy.score(stuckRuns
                + leftByRuns.stream()
                        .filter(left -> left.stream().anyMatch(copy::hasHad))
                        .count());
        return new Score(
                score.lost(),
                score.stale(),
                score.deletesMissed(),
                score.readAgain() - before.readAgain(),
                score.stalls());
    }

    /** Gives the job one run. */
    void sync() {
        List<String> owed = copy.behind();
        try {
            running.run();
            leftByRuns.add(
                    owed.stream().filter(version -> !copy.hasHad(version)).toList());
        } catch (Job.Killed e) {
            job.note("-- is killed");
        } catch (Job.Stuck e) {
            job.note("-- would read this page for ever");
            stuckRuns++;
        }
    }

    void pass(int minutes) {
        timeline.add("     -- " + minutes + " minutes pass");
        referee.run("INSERT INTO jumps VALUES (clock_timestamp(), make_interval(mins => ?))", minutes);
    }

    /** Each row is a statement of its own, and so has its own time. */
    void insert(Actor writer, int rows) {
        for (int i = 0; i < rows; i++) {
            writer.run("INSERT INTO products (updated_at) VALUES (" + stamp + ")");
        }
    }

    void reprice(Actor writer, String condition) {
        writer.run("UPDATE products SET price = price + 1, updated_at = " + stamp + " WHERE " + condition);
    }

    /** A inserts two rows with one statement, which is held up between them while something else happens. */
    void insertSlowly(Runnable meanwhile) {
        referee.run("SELECT pg_advisory_lock(1)");
        CompletableFuture<?> statement = CompletableFuture.runAsync(() -> a.run("""
                INSERT INTO products (updated_at) SELECT %s FROM generate_series(1, 2) n
                WHERE n = 1 OR pg_advisory_xact_lock_shared(1) IS NOT NULL -- waits after its first row""".formatted(stamp)));
        Wait.until(
                "A waits",
                () -> referee.number("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted") > 0);
        meanwhile.run();
        referee.run("SELECT pg_advisory_unlock(1)");
        statement.join();
        a.note("-- goes on, and inserts its second row");
    }

    List<String> timeline() {
        return List.copyOf(timeline);
    }

    @Override
    public void close() {
        a.session().close();
        b.session().close();
        running.close();
        job.session().close();
        referee.close();
    }
}
