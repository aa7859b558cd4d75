package dev.rowpost.tools.lab;

import dev.rowpost.tools.Session;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The table that every method writes. A product's price only ever rises, so id and price name a version. */
final class Copy {
    private final Actor job;
    private final Session session;
    private final Set<String> versions = new HashSet<>();
    private final List<String> unreported = new ArrayList<>();
    private long readAgain;
    private int writesUntilInterruption;
    private Runnable interruption = () -> {};

    Copy(Actor job, Session session) {
        this.job = job;
        this.session = session;
    }

    /** Takes rows that start with id and price. A null price is a delete. */
    void write(List<List<@Nullable String>> rows) {
        rows.forEach(row -> write(row.get(0), row.get(1)));
        report();
    }

    synchronized void write(@Nullable String id, @Nullable String price) {
        if (price == null) {
            session.run("DELETE FROM copy WHERE id = ?::bigint", id);
        } else {
            session.run(
                    "INSERT INTO copy VALUES (?::bigint, ?::int) ON CONFLICT (id) DO UPDATE SET price = excluded.price",
                    id,
                    price);
        }
        boolean isNew = versions.add(id + "|" + (price == null ? "" : price));
        readAgain += isNew ? 0 : 1;
        unreported.add(id + (price == null ? " (deleted)" : "") + (isNew ? "" : " (again)"));
        if (--writesUntilInterruption == 0) {
            report();
            interruption.run();
        }
    }

    /** Puts the writes since the last report into the timeline. */
    synchronized void report() {
        job.note(unreported.isEmpty() ? "-- copies nothing" : "-- copies " + String.join(", ", unreported));
        unreported.clear();
    }

    /** Acts in the midst of a run, once the job has written this many more rows. */
    synchronized void after(int writes, Runnable action) {
        writesUntilInterruption = writes;
        interruption = action;
    }

    /** The committed versions that the copy lacks now. */
    List<String> behind() {
        return session.lines("""
                SELECT id, p.price FROM products p FULL JOIN copy c USING (id)
                WHERE p.price IS DISTINCT FROM c.price""");
    }

    synchronized boolean hasHad(String version) {
        return versions.contains(version);
    }

    synchronized Score score(long stalls) {
        String count = "SELECT count(*) FROM products p FULL JOIN copy c USING (id) WHERE ";
        return new Score(
                session.number(count + "c.id IS NULL"),
                session.number(count + "c.price <> p.price"),
                session.number(count + "p.id IS NULL"),
                readAgain,
                stalls);
    }
}
