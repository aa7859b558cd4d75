package dev.rowpost.tools.lab;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Scratch;
import dev.rowpost.tools.Server;
import dev.rowpost.tools.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The experiments, on an embedded PostgreSQL of their own. */
final class Lab implements AutoCloseable {
    private final Scratch scratch = new Scratch();
    private final Database database = new Server(
                    scratch,
                    Server.embedded(),
                    "wal_level=logical",
                    "track_commit_timestamp=on",
                    "fsync=off",
                    "autovacuum=off")
            .createDatabase();

    Score score(Method method, Hazard hazard) {
        try (Stage stage = new Stage(database, method)) {
            return stage.play(hazard);
        }
    }

    List<String> explain(Method method, Hazard hazard) {
        try (Stage stage = new Stage(database, method)) {
            Score score = stage.play(hazard);
            List<String> lines = new ArrayList<>(List.of(
                    "-- Method: " + method.description(),
                    "-- lab_time(t) is t plus the minutes that the script let pass before t.",
                    ""));
            lines.addAll(stage.timeline());
            lines.addAll(List.of("", score.sentence()));
            return lines;
        }
    }

    static String heading() {
        return line("", Hazard.ALL.stream().map(Hazard::name));
    }

    /** Runs the method against every hazard. */
    String row(Method method) {
        return line(
                method.name(),
                Hazard.ALL.stream().map(hazard -> score(method, hazard).cell()));
    }

    private static String line(String name, Stream<String> cells) {
        StringBuilder line = new StringBuilder("%-14s".formatted(name));
        cells.forEach(cell -> line.append("%-9s ".formatted(cell)));
        return line.toString().stripTrailing();
    }

    /** How many milliseconds before its commit a slow transaction's row is stamped. */
    record Gaps(double now, double statement, double clock) {}

    /** These waits are real, because the commit's time comes from PostgreSQL's own clock. */
    Gaps gaps() {
        try (Session session = database.session()) {
            session.run(
                            "CREATE TEMPORARY TABLE stamps (by_now timestamptz, by_statement timestamptz, by_clock timestamptz)")
                    .run("BEGIN")
                    .run("SELECT pg_sleep(0.1)")
                    .run("INSERT INTO stamps SELECT now(), statement_timestamp(), clock_timestamp() FROM pg_sleep(0.1)")
                    .run("SELECT pg_sleep(0.1)")
                    .run("COMMIT");
            return new Gaps(gap(session, "by_now"), gap(session, "by_statement"), gap(session, "by_clock"));
        }
    }

    private static double gap(Session session, String column) {
        return Double.parseDouble(session.text(
                "SELECT extract(epoch FROM pg_xact_commit_timestamp(xmin) - " + column + ") * 1000 FROM stamps"));
    }

    @Override
    public void close() {
        scratch.close();
    }
}
