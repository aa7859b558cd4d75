package dev.rowpost.fuzz;

import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.testing.EventSchema;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.worker.Assignment;
import dev.rowpost.worker.QueueSettings;
import dev.rowpost.worker.SteppedWorker;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;

/** One seed's life of two tables: rounds of interleaved steps, each with an audit at its end. */
final class Trial {
    private static final int ROUNDS = 5;
    private static final int STEPS = 60;

    private final TestDatabase source;
    private final Dice dice;
    private final Journal journal;
    private final int version;
    private final List<Table> tables = new ArrayList<>();
    private final List<Writer> writers = new ArrayList<>();
    private final MemorySink stream = MemorySink.stream();
    private final SteppedWorker worker;
    private final Audit audit;

    Trial(long seed, TestDatabase source, TestDatabase copy, Journal journal) {
        this.source = source;
        this.journal = journal;
        dice = new Dice(seed);
        version = source.version();
        source.run(Type.DEFINITIONS).run(Writes.NEST).run("CREATE SCHEMA other; SET TimeZone = 'UTC'");
        if (dice.oneIn(2)) {
            journal.note("copy", "-- has the source's types");
            copy.run(Type.DEFINITIONS);
        }
        administer("SELECT rowpost.create_queue('copy', lanes => %s)".formatted(dice.pick("1", "4", "16")));
        Sink sink = Workers.sink(Map.of("type", "postgres", "url", copy.url(), "create_tables", true));
        List<Assignment> assignments = new ArrayList<>(List.of(assignment("copy", sink)));
        if (dice.oneIn(2)) {
            administer("SELECT rowpost.create_queue('stream', lanes => 2)");
            assignments.add(assignment("stream", stream));
        }
        DataSource pool = source.pool();
        worker = source.closeLater(new SteppedWorker(pool, assignments));
        Operator operator = new Operator(source, copy, pool, worker, sink, journal);
        audit = new Audit(
                source.session().run("SET TimeZone = 'UTC'"),
                copy.session().run("SET TimeZone = 'UTC'"),
                operator,
                journal);
    }

    void run() throws SQLException, InterruptedException {
        for (String name : List.of("s1", "s2", "s3")) {
            writers.add(new Writer(name, source.session(), dice, journal));
        }
        for (String name : List.of("t", "u")) {
            Table table = new Table(name, dice);
            tables.add(table);
            administer(table.create());
            administer(writes(table).insert(table.sql()) + " ON CONFLICT DO NOTHING");
            administer(table.capture());
            administer("SELECT rowpost.backfill(queue, '%s') FROM rowpost.queues".formatted(table.sql()));
            journal.count(table.partitions.leaves.isEmpty() ? "tables, plain" : "tables, partitioned", 1);
        }
        for (int round = 0; round < ROUNDS; round++) {
            // Without DDL nothing excuses a wrong copy.
            int changes = dice.pick(List.of(0, 1, 2, 6));
            for (int step = 0; step < STEPS; step++) {
                step(changes);
            }
            writers.forEach(writer -> writer.end("COMMIT"));
            audit.check(tables);
        }
        stream.events().forEach(event -> EventSchema.check(event.json()));
        journal.count("events held to the JSON Schema", stream.events().size());
        journal.count("events", source.number("SELECT count(*) FROM rowpost.events"));
        journal.count("trials", 1);
    }

    private void step(int changes) {
        Writer writer = dice.pick(writers);
        Table table = dice.pick(tables);
        int roll = dice.between(1, STEPS);
        if (roll <= changes) {
            writers.forEach(each -> each.release(table));
            change(writer, table);
        } else if (dice.oneIn(10)) {
            writer.begin();
        } else if (dice.oneIn(6)) {
            writer.end(dice.oneIn(5) ? "ROLLBACK" : "COMMIT");
        } else if (dice.oneIn(10)) {
            journal.note("worker", "-- pass");
            worker.pass();
        } else if (dice.oneIn(50)) {
            journal.note("worker", "-- tidy");
            worker.tidy();
        } else {
            writer.write(table, writes(table).any());
        }
    }

    private void change(Writer writer, Table table) {
        table.noteExclusions();
        if (dice.oneIn(12)) {
            table.chooseOptions();
            table.excused = true;
            administer(table.capture());
            journal.count("DDL: capture with other options", 1);
        } else {
            writer.change(table, new Changes(table, dice, writes(table)));
        }
    }

    private Writes writes(Table table) {
        return new Writes(table, dice, version);
    }

    private Assignment assignment(String queue, Sink sink) {
        Map<String, ?> settings =
                Map.of("batch_size", dice.pick(List.of(7, 30, 1000)), "retry", Map.of("max_delay", "1ms"));
        journal.note("worker", "-- " + queue + " has a batch_size of " + settings.get("batch_size"));
        return new Assignment(queue, QueueSettings.read(new Options(queue, settings)), sink);
    }

    private void administer(String sql) {
        journal.note("owner", sql);
        source.run(sql);
    }
}
