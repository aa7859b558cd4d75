package dev.rowpost.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.RepairSteps;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Child;
import dev.rowpost.tools.peers.Installed;
import dev.rowpost.worker.SteppedWorker;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** One seed of {@link RandomMigrationTest}: rounds of writes, migrations and two workers' steps, each with a check at its end. */
final class MigrationTrial {
    private static final int ROUNDS = 3;
    private static final int STEPS = 50;
    private static final int MOST_TURNS_TO_SETTLE = 25;

    /** In a turn. On a busy machine a check pauses after each step. */
    private static final int MOST_CHECK_STEPS = 20;

    private static final String RUNNING_CHECKS =
            "SELECT count(*) FROM rowpost._repair WHERE paced AND state = 'running'";

    private static final String CAPTURE = """
            SELECT rowpost.capture('copy', t::regclass, except_columns => '{secret}', send_new_columns => true)
            FROM unnest('{app.users,app.logs}'::text[]) t;
            SELECT rowpost.capture_schema('copy', 'app', except_tables => '{vault}');
            SELECT rowpost.capture_schema('copy', 'tenant_*');
            SELECT rowpost.capture_view('copy', 'docs.author', key => '{id}', links => '{"lib.notes": "SELECT id FROM changed"}');
            SELECT rowpost.capture_view('copy', 'docs.offer', key => '{id}');
            SELECT rowpost.backfill('copy');""";

    /** Ends the pauses that go by the server's clock. No table's daily check comes due, since it would hide a missed cause. */
    private static final String SKIP_A_MINUTE = """
            UPDATE rowpost._repair SET next_step_at = next_step_at - interval '1 min';
            UPDATE rowpost._follow_failure SET next_attempt_at = next_attempt_at - interval '1 min';
            UPDATE rowpost._check_pace SET next_step_at = next_step_at - interval '1 min';
            UPDATE rowpost._copy_state SET checked_at = checked_at - interval '1 min'""";

    /** The one thing that is left to a person: an event from before a change of type, whose table has been dropped since. */
    private static final String DISCARD_OUTDATED = """
            SELECT rowpost.discard('copy', array_agg(id)) FROM rowpost.events
            WHERE status = 'failed' AND last_error LIKE '%(SQLSTATE 22P02)' AND to_regclass(source) IS NULL HAVING count(*) > 0""";

    private final TestDatabase source;
    private final TestDatabase target;
    private final Dice dice;
    private final Journal journal;
    private final Application application;
    private final CopyCheck check;
    private final Map<String, ?> settings;
    private final List<InterruptedWorker> workers = new ArrayList<>();

    MigrationTrial(long seed, TestDatabase source, TestDatabase target, String repair, Journal journal) {
        this.source = source;
        this.target = target;
        this.journal = journal;
        dice = new Dice(seed);
        // With the large unit a repair takes several steps.
        int unit = dice.oneIn(5) ? 400 : 10;
        journal.note("owner", "-- migration-start.sql with a unit of " + unit);
        source.run(DdlScript.read("migration-start.sql").replace("{unit}", String.valueOf(unit)));
        if (seed % 2 == 0) {
            Installed.findPostgres(source.version(), 99, "pg_dump", "psql").ifPresent(bin -> dumpSchema(bin, seed));
        }
        String queue = "SELECT rowpost.create_queue('copy', lanes => %s, repair => '%s');"
                .formatted(dice.pick("1", "4", "16"), repair);
        journal.note("owner", queue + CAPTURE.replace('\n', ' '));
        source.run(queue + CAPTURE);
        settings = Map.of("batch_size", dice.pick(List.of(3 * unit, 1000)), "retry", Map.of("max_delay", "1ms"));
        journal.note("worker", "-- " + settings);
        application = new Application(source, unit, dice, journal);
        check = new CopyCheck(source.session(), target.session(), 5 * unit);
        workers.addAll(List.of(newWorker(), newWorker()));
    }

    private void dumpSchema(Path bin, long seed) {
        journal.note("target", "-- made by pg_dump");
        journal.count("trials on a target from pg_dump", 1);
        Path dump = Path.of("target", "migration-" + seed + ".dump");
        Path log = Path.of(dump + ".log");
        new Child(
                        List.of(
                                bin + "/pg_dump",
                                "--schema-only",
                                "--schema=app|tenant_1|lib",
                                "--file=" + dump,
                                source.url()),
                        log)
                .succeed();
        new Child(List.of(bin + "/psql", "-Xq", "--set=ON_ERROR_STOP=1", "--file=" + dump, target.url()), log)
                .succeed();
    }

    void run() {
        // Otherwise the first migrations meet the first load.
        if (!dice.oneIn(4)) {
            settle();
        }
        for (int round = 0; round < ROUNDS; round++) {
            for (int step = 0; step < STEPS; step++) {
                switch (dice.between(1, 10)) {
                    case 1, 2 -> application.migrate();
                    case 3 -> interrupt("tidy", SteppedWorker::tidy);
                    case 4, 5 -> interrupt("pass", SteppedWorker::pass);
                    default -> application.write();
                }
            }
            application.finish();
            settle();
        }
        journal.count("repairs", source.number("SELECT count(*) FROM rowpost.repairs"));
        journal.count("trials", 1);
    }

    /** Between any two of the worker's statements, the application may act or the worker may die. */
    private void interrupt(String name, Consumer<SteppedWorker> work) {
        int place = dice.between(0, workers.size() - 1);
        InterruptedWorker worker = workers.get(place);
        // How many statements the worker runs depends on timing. With dice of its own, that changes less of what
        // follows.
        Dice chance = new Dice(dice.between(0, 1_000_000));
        boolean isMortal = dice.oneIn(3);
        journal.note("worker " + place, "-- " + name);
        worker.run(work, () -> {
            if (isMortal && chance.oneIn(20)) {
                journal.note("worker " + place, "-- killed");
                journal.count("workers killed", 1);
                worker.kill();
            } else if (chance.oneIn(80)) {
                application.migrate();
            } else if (chance.oneIn(12)) {
                application.write();
            }
        });
        journal.note("worker " + place, "-- end of " + name);
        if (worker.isKilled()) {
            worker.close();
            workers.set(place, newWorker());
        }
    }

    /** The workers alone must bring about an equal copy and an empty {@code problems}. */
    private void settle() {
        journal.note("workers", "-- alone, until the copy is equal");
        List<String> faults = List.of("not looked at yet");
        for (int turn = 0; turn < MOST_TURNS_TO_SETTLE && !faults.isEmpty(); turn++) {
            source.run(SKIP_A_MINUTE);
            workers.get(turn % workers.size())
                    .run(
                            worker -> {
                                worker.pass();
                                worker.tidy();
                                worker.drain();
                                for (int step = 0;
                                        step < MOST_CHECK_STEPS && source.number(RUNNING_CHECKS) > 0;
                                        step++) {
                                    RepairSteps.skipCheckPauses(source);
                                    worker.drain();
                                }
                            },
                            () -> {});
            source.lines(DISCARD_OUTDATED)
                    .forEach(count -> journal.count("events of dropped tables discarded", Long.parseLong(count)));
            faults = check.differences();
            faults.addAll(source.problems());
            faults.addAll(source.lines("""
                    SELECT 'unfinished: ' || r::text FROM rowpost.repairs r WHERE finished_at IS NULL
                    UNION ALL SELECT 'unfinished: ' || b::text FROM rowpost.backfills b WHERE state = 'running'
                    UNION ALL SELECT 'undelivered: ' || q::text FROM rowpost.queues q WHERE pending + retrying + held + failed > 0"""));
        }
        check.assertNoHarm();
        assertThat(faults)
                .as("what is wrong once the workers have had their turns")
                .isEmpty();
    }

    private InterruptedWorker newWorker() {
        return source.closeLater(new InterruptedWorker(source, target.url(), settings));
    }
}
