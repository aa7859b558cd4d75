package dev.rowpost.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.Event;
import dev.rowpost.api.Row;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Concurrent transactions write at random to every table beneath several views, while several workers deliver. */
class RandomViewWritesTest {
    private static final int WRITERS = 3;
    private static final int TRANSACTIONS = 80;
    private static final Pattern NUMBER = Pattern.compile("#");

    private static final Map<String, String> VIEWS = Map.of(
            "films", Library.FILM_DOC,
            "shelves", """
                    SELECT f.id, sum(s.copies) AS copies, max(c.name) AS country FROM film f LEFT JOIN stock s ON s.film_id = f.id
                    LEFT JOIN language o ON o.id = f.original_id LEFT JOIN country c ON c.id = o.country_id WHERE f.length > 2 GROUP BY f.id""",
            "careers", """
                    SELECT a.id, a.name, string_agg(v.title || v.language, ',' ORDER BY v.title, v.language) AS films
                    FROM actor a JOIN role r ON r.actor_id = a.id
                    JOIN (SELECT f.id, f.title, l.name AS language FROM film f JOIN language l ON l.id = f.language_id) v ON v.id = r.film_id GROUP BY a.id""");

    private static final List<String> WRITES = """
            INSERT INTO film (id, title, length, language_id, original_id) VALUES (#, 't#', #, 1 + # % 2, 1 + # % 2) ON CONFLICT DO NOTHING
            INSERT INTO film (id, title, length, language_id) VALUES (#, 't#', #, 1) ON CONFLICT (id) DO UPDATE SET title = excluded.title
            UPDATE film SET length = #, language_id = 1 + # % 2, original_id = nullif(# % 3, 0) WHERE id = #
            UPDATE film SET id = # WHERE id = #
            DELETE FROM film WHERE id = #
            INSERT INTO actor VALUES (#, 'a#') ON CONFLICT (id) DO UPDATE SET name = excluded.name
            UPDATE actor SET id = # WHERE id = #
            DELETE FROM actor WHERE id = #
            INSERT INTO role SELECT f.id, a.id FROM film f, actor a WHERE f.id IN (#, #) AND a.id IN (#, #)
            UPDATE role SET film_id = # WHERE actor_id = #
            DELETE FROM role WHERE film_id = # AND actor_id < #
            INSERT INTO stock SELECT #, 1 + # % 2, id, # FROM film WHERE id = # ON CONFLICT DO NOTHING
            UPDATE stock SET film_id = #, shop = 3 - shop WHERE id = #
            UPDATE language SET name = 'l#', country_id = 1 + # % 2 WHERE id = 1 + # % 2
            UPDATE country SET name = 'c#' WHERE id = 1 + # % 2""".lines().toList();

    @AutoClose
    private final Library library = new Library();

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void theSinkEqualsEachViewAndNoKeyGoesBackInTime(long seed) throws Exception {
        TestDatabase db = library.db;
        // Each transaction adds a row here, so the count tells how new a document's snapshot is.
        db.run(
                "CREATE TABLE commits (); CREATE FUNCTION age() RETURNS bigint STABLE RETURN (SELECT count(*) FROM commits)");
        VIEWS.forEach(
                (name, query) -> db.run("CREATE VIEW " + name + " AS SELECT *, public.age() FROM (" + query + ") v")
                        .run("SELECT rowpost.capture_view('q', ?::regclass, '{id}')", name));
        db.run("SELECT rowpost.backfill('q')");
        library.worker.start();
        Workers.open(db, "q", library.sink).start();

        ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
        try {
            List<Callable<Object>> writers = new ArrayList<>();
            for (int i = 0; i < WRITERS; i++) {
                Random random = new Random(seed * WRITERS + i);
                Session session = db.session().run("SET lock_timeout = '20ms'; SET synchronous_commit = off");
                writers.add(Executors.callable(() -> write(session, random)));
            }
            for (Future<Object> writer : threads.invokeAll(writers)) {
                writer.get();
            }
        } finally {
            threads.shutdown();
        }
        await().until(() -> db.number("SELECT count(*) FROM rowpost.backfills WHERE state = 'running'") == 0
                && db.number("SELECT pending FROM rowpost.queues") == 0);

        Map<String, String> documents = new HashMap<>();
        Map<String, Long> ages = new HashMap<>();
        for (Event event : library.sink.events()) {
            String key = event.source() + " " + event.keyText();
            Row after = event.after();
            if (after == null) {
                documents.remove(key);
                continue;
            }
            long age = Long.parseLong(Objects.requireNonNull(after.get("age")));
            assertThat(age).as(key).isGreaterThanOrEqualTo(ages.getOrDefault(key, 0L));
            ages.put(key, age);
            documents.put(key, withoutAge(new ArrayList<>(after.values())));
        }
        Map<String, String> expected = new HashMap<>();
        VIEWS.keySet()
                .forEach(view -> db.session()
                        .rows("TABLE " + view)
                        .forEach(row -> expected.put("public." + view + " " + row.get(0), withoutAge(row))));
        assertThat(documents).isNotEmpty().isEqualTo(expected);
        assertThat(library.db.problems()).isEmpty();
    }

    /** Writes until enough transactions have committed, however many meet a lock. */
    private static void write(Session session, Random random) {
        int committed = 0;
        while (committed < TRANSACTIONS) {
            List<String> statements = random.ints(1 + random.nextInt(3), 0, WRITES.size())
                    .mapToObj(n ->
                            NUMBER.matcher(WRITES.get(n)).replaceAll(match -> String.valueOf(1 + random.nextInt(8))))
                    .toList();
            try {
                session.run("BEGIN; INSERT INTO commits DEFAULT VALUES");
                statements.forEach(session::run);
                session.run("COMMIT");
                committed++;
            } catch (Session.Failure e) {
                // A broken constraint, a deadlock or a lock timeout
                assertThat(e.sqlState()).as(e.getMessage()).matches("23...|40...|55P03");
                session.run("ROLLBACK");
            }
        }
    }

    private static String withoutAge(List<@Nullable String> values) {
        return values.subList(0, values.size() - 1).toString();
    }
}
