package dev.rowpost.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.worker.SteppedWorker;
import java.util.List;
import java.util.stream.Stream;

/** A database with films and the tables around them, a queue {@code q}, and a sink in memory that a stepped worker feeds. */
final class Library implements AutoCloseable {
    static final String TABLES = """
            CREATE TABLE country (id int PRIMARY KEY, name text);
            CREATE TABLE language (id int PRIMARY KEY, name text, country_id int REFERENCES country ON UPDATE CASCADE);
            CREATE TABLE film (id int PRIMARY KEY, title text, length int, views int DEFAULT 0, secret text DEFAULT 'hidden',
                language_id int REFERENCES language ON UPDATE CASCADE, original_id int REFERENCES language ON UPDATE CASCADE,
                sequel_of int REFERENCES film ON UPDATE CASCADE ON DELETE SET NULL);
            CREATE TABLE actor (id int PRIMARY KEY, name text);
            CREATE TABLE role (film_id int REFERENCES film ON UPDATE CASCADE ON DELETE CASCADE,
                actor_id int REFERENCES actor ON UPDATE CASCADE ON DELETE CASCADE);
            CREATE TABLE stock (id int, shop int, film_id int REFERENCES film ON UPDATE CASCADE ON DELETE CASCADE, copies int,
                PRIMARY KEY (id, shop)) PARTITION BY LIST (shop);
            CREATE TABLE stock_1 PARTITION OF stock FOR VALUES IN (1);
            CREATE TABLE stock_2 PARTITION OF stock FOR VALUES IN (2);
            INSERT INTO country VALUES (1, 'UK'), (2, 'France');
            INSERT INTO language VALUES (1, 'English', 1), (2, 'French', 2);
            INSERT INTO film (id, title, length, language_id, original_id, sequel_of)
            VALUES (1, 'One', 10, 1, 2, NULL), (2, 'Two', 20, 1, NULL, 1), (3, 'Three', 30, 2, 1, NULL);
            INSERT INTO actor VALUES (1, 'Ann'), (2, 'Bob');
            INSERT INTO role VALUES (1, 1), (1, 2), (2, 2);
            INSERT INTO stock VALUES (1, 1, 1, 5), (2, 2, 1, 7), (3, 1, 3, 1);
            """;

    static final String FILM_DOC = """
            SELECT f.id, f.title, l.name AS language,
                (SELECT string_agg(a.name, ',' ORDER BY a.name) FROM role r JOIN actor a ON a.id = r.actor_id WHERE r.film_id = f.id) AS actors
            FROM film f JOIN language l ON l.id = f.language_id""";

    final TestDatabase db = TestDatabase.migrated().run(TABLES).run("SELECT rowpost.create_queue('q')");
    final MemorySink sink = MemorySink.stream();
    final SteppedWorker worker = Workers.open(db, "q", sink);

    /** Creates the view {@code doc}, captures it by its column {@code id}, and delivers its rows. */
    Library capture(String query) {
        return run("CREATE VIEW doc AS " + query, "SELECT rowpost.capture_view('q', 'doc', '{id}')")
                .backfill();
    }

    Library backfill() {
        db.run("SELECT rowpost.backfill('q')");
        assertEqualsView();
        return this;
    }

    /** Runs each statement in a transaction of its own. */
    Library run(String... statements) {
        Stream.of(statements).forEach(db::run);
        return this;
    }

    /** The events that these statements cause, sorted. */
    List<String> eventsOf(String... statements) {
        int before = sink.events().size();
        run(statements).worker.drain();
        return sink.lines().stream().skip(before).sorted().toList();
    }

    void assertEqualsView() {
        worker.drain();
        assertThat(sink.rows())
                .containsExactlyInAnyOrderElementsOf(db.session().rows("TABLE doc").stream()
                        .map(row -> String.join(" ", row))
                        .toList());
    }

    @Override
    public void close() throws Exception {
        db.close();
    }
}
