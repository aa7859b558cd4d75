package dev.rowpost.schema;

import dev.rowpost.api.Sink;
import dev.rowpost.tools.Database;
import java.util.Map;

/** Stored state of each feature that schema version 3 added, in a queue of its own. {@link UpgradeTest} delivers it. */
final class Version3State {
    private Version3State() {}

    /** A cancelled replay, each way to leave columns out, a view in a time zone, a Kafka producer, a repair, and an outbox. */
    static void fill(Database db) {
        EndpointState.fill(db);
        db.run("""
        CREATE TABLE visit (id int PRIMARY KEY, name text, at timestamptz DEFAULT '2027-01-02 03:00Z', photo bytea);
        CREATE TABLE guest (id int PRIMARY KEY, name text, passport text DEFAULT 'secret');
        CREATE VIEW visit_day AS SELECT id, name, at::date AS day FROM visit;
        SELECT rowpost.create_queue('defaults', lanes => 2, keep_processed => '100 years');
        SELECT rowpost.capture('defaults', 'guest', columns => '{name}');
        INSERT INTO guest VALUES (1, 'first'); UPDATE guest SET name = 'second'; UPDATE guest SET name = 'third';""");
        StoredState.deliver(db, "defaults", Sink.Kind.STREAM, Map.of());
        db.run("""
        SELECT rowpost.replay('defaults', since => now() - interval '1 day');
        SELECT rowpost._replay_step('defaults', 1);
        SELECT rowpost.cancel_replay('defaults');
        SELECT rowpost.capture('defaults', 'visit', except_columns => '{photo}', send_new_columns => true);
        SELECT rowpost.capture_view('defaults', 'visit_day', '{id}', time_zone => 'America/New_York');
        SELECT rowpost._register_producer('defaults', '00000000-0000-0000-0000-000000000001');
        CREATE TABLE room (id int PRIMARY KEY);
        SELECT rowpost.create_queue('repairs'), rowpost.capture('repairs', 'room'), rowpost.purge('repairs');
        INSERT INTO room VALUES (1); SELECT rowpost._start_repairs('repairs', true, '1 day');""");
        db.run("""
        SELECT rowpost.create_queue('outbox', lanes => 1), rowpost.subscribe('outbox', '{order.*}');
        SELECT rowpost.publish('order.leased', '1', '{}'), rowpost.publish('order.scheduled', '2', '{}', '2100-01-01Z');
        SELECT rowpost.receive('outbox', lease => '100 ms'); SELECT rowpost.publish('order.pending', '3', '{}');""");
    }
}
