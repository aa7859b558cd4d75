package dev.rowpost.schema;

import dev.rowpost.api.Sink;
import dev.rowpost.tools.Database;
import java.util.Map;

/** Stored state of each feature that schema version 2 added, in a queue of its own. {@link UpgradeTest} delivers it. */
final class Version2State {
    private Version2State() {}

    static void fill(Database db) {
        views(db);
        replay(db);
        wholeSchema(db);
    }

    /** A view's work at every stage: failures, built events, stale keys, changes, and a backfill that has listed some keys. */
    private static void views(Database db) {
        db.run("""
        CREATE TABLE author (id int PRIMARY KEY, name text);
        CREATE TABLE book (id int PRIMARY KEY, title text, pages int, author_id int REFERENCES author);
        CREATE TABLE note (about text, body text);
        CREATE VIEW book_doc AS
        SELECT b.id, title, a.name, 600 / pages AS rate, (SELECT max(body) FROM note WHERE about = b.id::text) AS note
        FROM book b JOIN author a ON a.id = b.author_id;
        INSERT INTO author VALUES (1, 'Ann'), (2, 'Bob');
        INSERT INTO book SELECT n, 'first', CASE n WHEN 1 THEN 0 ELSE 100 END, 1 + n / 8 FROM generate_series(1, 9) n;
        SELECT rowpost.create_queue('views', lanes => 2, keep_processed => '100 years');
        SELECT rowpost.capture_view('views', 'book_doc', '{id}', '{"note": "SELECT about FROM changed"}');
        INSERT INTO note VALUES ('no number', 'fails in its link');
        SELECT rowpost.backfill('views');
        SELECT rowpost._walk_step(capture_id, 2) FROM rowpost._view;
        UPDATE book SET title = 'built' WHERE id = 3;
        SELECT rowpost._link_step(capture_id, id, 10) FROM rowpost._link;
        SELECT rowpost._build_step(capture_id, 10, 10) FROM rowpost._view, generate_series(1, 2);
        SELECT rowpost._walk_step(capture_id, 2) FROM rowpost._view;
        UPDATE book SET title = 'stale' WHERE id = 4;
        SELECT rowpost._link_step(capture_id, id, 10) FROM rowpost._link;
        UPDATE author SET name = 'Ben' WHERE id = 2;
        UPDATE book SET id = 10 WHERE id = 2;""");
    }

    /** Skipped events, contexts, and a replay with one event pending and others waiting, ahead of live events of their keys. */
    private static void replay(Database db) {
        db.run("""
        CREATE TABLE orders (id int PRIMARY KEY, name text);
        SELECT rowpost.create_queue('replay', lanes => 2, keep_processed => '100 years'), rowpost.capture('replay', 'orders');
        SET LOCAL rowpost.context = '{"actor": "ann"}';
        INSERT INTO orders VALUES (1, 'new'), (2, 'draft'), (3, 'reject');
        UPDATE orders SET name = 'paid' WHERE id = 1;""");
        StoredState.deliver(
                db, "replay", Sink.Kind.STREAM, Map.of("transform", Map.of("when", ".after.name != \"draft\"")));
        db.run("""
        SELECT rowpost.replay('replay', since => now() - interval '1 day');
        SELECT rowpost._replay_step('replay', 1);
        SET LOCAL rowpost.context = 'plain text';
        UPDATE orders SET name = 'sent' WHERE id = 1;""");
    }

    /** A captured schema with a copy sink, a row that waits for another, and a backfill with a filter that is under way. */
    private static void wholeSchema(Database db) {
        db.run("""
        CREATE SCHEMA shop;
        CREATE TABLE shop.item (id int PRIMARY KEY, name text);
        CREATE TABLE shop.scratch (id int PRIMARY KEY);
        INSERT INTO shop.item SELECT n, 'old' FROM generate_series(1, 8) n;
        ANALYZE shop.item;
        SELECT rowpost.create_queue('schema', lanes => 2, keep_processed => '100 years');
        SELECT rowpost.capture_schema('schema', 'shop', '{scratch}', follow => false);
        INSERT INTO shop.item VALUES (9, 'orphan');""");
        StoredState.deliver(db, "schema", Sink.Kind.COPY, Map.of());
        db.run("""
        SELECT rowpost.backfill('schema', 'shop.item', filter => 'id % 2 = 0');
        SELECT rowpost._backfill_step('schema', 4, true);""");
    }
}
