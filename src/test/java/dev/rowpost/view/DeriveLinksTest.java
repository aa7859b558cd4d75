package dev.rowpost.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeriveLinksTest {
    private static final String CHANGES = """
            UPDATE country SET name = name || '+' WHERE id = 2
            UPDATE language SET name = name || '+' WHERE id = 2
            UPDATE language SET country_id = 3 - country_id WHERE id = 1
            UPDATE actor SET name = name || '+' WHERE id = 2
            INSERT INTO role VALUES (3, 1)
            UPDATE role SET film_id = 3 WHERE film_id = 2
            UPDATE stock SET film_id = 2, shop = 2, copies = 9 WHERE id = 1
            UPDATE film SET title = 'Uno', length = 99, language_id = 2 WHERE id = 1
            UPDATE film SET id = 7 WHERE id = 3
            DELETE FROM actor WHERE id = 1
            TRUNCATE stock_1
            DELETE FROM film WHERE id = 2
            TRUNCATE role, stock
            TRUNCATE country CASCADE""";

    @AutoClose
    private final Library library = new Library();

    @ParameterizedTest
    @ValueSource(
            strings = {
                Library.FILM_DOC,
                // Two foreign keys to one table, a path of three tables, and a whole row
                """
        SELECT f.id, l.name, o.name AS ":odd) name", to_jsonb(c)::text FROM film f JOIN language l ON l.id = f.language_id
        LEFT JOIN language o ON o.id = f.original_id LEFT JOIN country c ON c.id = o.country_id WHERE f.length < 50""",
                // GROUP BY over a partitioned table, in a WITH query, and USING
                """
        WITH sums AS (SELECT film_id AS id, sum(copies) AS copies FROM stock GROUP BY film_id)
        SELECT id, max(title) AS title, sum(copies), count(r.*) FROM film LEFT JOIN sums USING (id) LEFT JOIN role r ON r.film_id = id GROUP BY id""",
                // LATERAL with LIMIT, NOT EXISTS and IN
                """
        SELECT f.id, most.copies, NOT EXISTS (SELECT FROM role WHERE film_id = f.id) AS silent
        FROM film f LEFT JOIN LATERAL (SELECT copies FROM stock WHERE film_id = f.id ORDER BY copies DESC LIMIT 1) most ON true
        WHERE f.language_id IN (SELECT id FROM language WHERE country_id = 1)""",
                // The key is a child's column.
                "SELECT DISTINCT ON (film_id) film_id AS id, copies, sum(copies) OVER (PARTITION BY film_id) FROM stock ORDER BY film_id, copies"
            })
    void everyChangeReachesItsDocuments(String view) {
        library.capture(view);
        CHANGES.lines().forEach(change -> library.run(change).assertEqualsView());
        assertThat(library.db.problems()).isEmpty();
    }

    @Test
    void aViewOnViewsWithACompositeKey() {
        library.run(
                        "CREATE VIEW films AS " + Library.FILM_DOC,
                        "CREATE VIEW doc AS SELECT s.shop, s.id, s.copies, v.title, v.language, v.actors FROM stock s JOIN films v ON v.id = s.film_id",
                        "SELECT rowpost.capture_view('q', 'doc', '{shop,id}')")
                .backfill();
        CHANGES.lines().forEach(change -> library.run(change).assertEqualsView());
    }

    @Test
    void linksAreShortAndCanBeRead() {
        library.capture(Library.FILM_DOC);
        assertThat(
                        library.db.lines(
                                "SELECT base_table || ': ' || query FROM rowpost.links WHERE derived AND source = 'public.doc' ORDER BY 1"))
                .containsExactly(
                        "public.actor: SELECT t1.film_id AS id FROM changed JOIN public.role t1 ON t1.actor_id = changed.id",
                        "public.film: SELECT changed.id FROM changed",
                        "public.language: SELECT t1.id FROM changed JOIN public.film t1 ON t1.language_id = changed.id",
                        "public.role: SELECT changed.film_id AS id FROM changed");
    }

    /** Each of these uses both ends of a foreign key, or looks as if it did, and would still miss changes. */
    @Test
    void whatIsNotSureIsRefused() {
        Map<String, String> refused = new LinkedHashMap<>();
        String untied = ": the view doesn't tie it";
        refused.put(
                "SELECT f.id, count(*) FROM film f JOIN language l ON l.id <> f.language_id GROUP BY 1",
                "language" + untied);
        refused.put(
                "SELECT f.id, max(l.name) FROM film f JOIN language l ON l.id = f.language_id OR l.id = 1 GROUP BY 1",
                "language" + untied);
        refused.put("SELECT id, length - (SELECT avg(length) FROM film) FROM film", "film" + untied);
        refused.put("SELECT id FROM film WHERE id NOT IN (SELECT film_id FROM role)", "role" + untied);
        refused.put("SELECT id, id IN (SELECT film_id FROM role) FROM film", "role" + untied);
        refused.put(
                "SELECT f.id, s.copies FROM film f JOIN (SELECT * FROM stock ORDER BY copies LIMIT 1) s ON s.film_id = f.id",
                "stock" + untied);
        refused.put(
                "SELECT f.id, (SELECT count(*) FROM actor a LEFT JOIN role r ON r.film_id = f.id AND a.id = f.id) FROM film f",
                "actor" + untied);
        refused.put("SELECT id, rank() OVER (ORDER BY length) FROM film", "film: the key is not");
        refused.put("SELECT id FROM film ORDER BY length LIMIT 2", "film: the key is not");
        refused.put("SELECT DISTINCT ON (language_id) id FROM film", "film: the key is not");
        refused.put("SELECT id + 1 AS id FROM film", "film: the key is not");
        refused.put("SELECT id FROM film UNION ALL SELECT id + 10 FROM actor", "actor: the key is not");
        refused.put("SELECT f.id, a.name FROM film f JOIN actor a ON a.name = f.title", "actor: no foreign key");
        refused.put(
                "SELECT f.id, p.title FROM film f JOIN film p ON p.id = f.sequel_of",
                "film: the view joins public.film to itself");
        refused.forEach((view, reason) -> {
            library.run("DROP VIEW IF EXISTS doc", "CREATE VIEW doc AS " + view);
            assertThatThrownBy(() -> library.run("SELECT rowpost.capture_view('q', 'doc', '{id}')"), view)
                    .hasMessageContaining("public." + reason)
                    .hasMessageContaining("links => ");
        });
    }

    @Test
    void theCallInARefusalWorksForASelfJoin() {
        library.run("CREATE VIEW doc AS SELECT f.id, p.title FROM film f LEFT JOIN film p ON p.id = f.sequel_of");
        String refusal = catchThrowable(() -> library.run("SELECT rowpost.capture_view('q', 'doc', '{id}')"))
                .getMessage();
        library.run(refusal.replaceFirst("(?s).*this call: (.*?;).*", "$1")).backfill();
        CHANGES.lines().forEach(change -> library.run(change).assertEqualsView());
    }

    @Test
    void linksCanAddWhatAFunctionReads() throws SQLException {
        library.run(
                "CREATE FUNCTION copies(int) RETURNS bigint STABLE LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT sum(copies) FROM stock WHERE film_id = $1); END'",
                "CREATE VIEW doc AS SELECT id, copies(id), age(now()) IS NULL AS never FROM film");
        try (Connection connection = library.db.dataSource().getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute(
                    "SELECT rowpost.capture_view('q', 'doc', '{id}', '{\"stock\": \"SELECT film_id FROM changed;\"}')");
            assertThat((Iterable<Throwable>) statement.getWarnings())
                    .extracting(warning -> warning.getMessage().replaceFirst(", whose.*", ""))
                    .containsExactly(
                            "view public.doc uses age(timestamp with time zone)",
                            "view public.doc uses now()",
                            "view public.doc uses public.copies(integer)");
        }
        library.backfill();
        assertThat(library.eventsOf("UPDATE stock SET copies = 2 WHERE id = 3")).containsExactly("u 3 2 f");
    }

    @Test
    void everyKnownKindOfFromItemIsAccepted() {
        library.capture("""
                WITH one AS (VALUES (1), (2))
                SELECT f.id, count(*) FROM (TABLE film) f JOIN one ON true, generate_series(1, 2),
                    XMLTABLE('/a' PASSING '<a/>' COLUMNS n FOR ORDINALITY) GROUP BY f.id""");

        assertThat(library.db.lines("SELECT base_table FROM rowpost.links")).containsExactly("public.film");
    }

    /** No release has such an entry yet, so the test writes one into the catalog. */
    @ParameterizedTest
    @ValueSource(strings = {"8", "9", "11"})
    void anUnknownKindOfFromItemIsRefused(String kind) {
        library.run(
                "CREATE VIEW graph AS SELECT id FROM film, generate_series(1, 1)", "CREATE VIEW doc AS TABLE graph");
        library.db.superuser().run("""
                CREATE CAST (text AS pg_node_tree) WITHOUT FUNCTION;
                UPDATE pg_rewrite SET ev_action = replace(ev_action, ':rtekind 3 ', ':rtekind %s ')::pg_node_tree
                WHERE ev_class = 'graph'::regclass""".formatted(kind));
        assertThatThrownBy(() -> library.run("SELECT rowpost.capture_view('q', 'doc', '{id}')"))
                .hasMessageContaining("view public.graph has a kind of FROM item that Rowpost doesn't know");
    }

    @Test
    void badCallsAreRefused() {
        library.run(
                "CREATE VIEW doc AS " + Library.FILM_DOC,
                "CREATE MATERIALIZED VIEW frozen AS TABLE film",
                "CREATE VIEW over_frozen AS TABLE frozen",
                "CREATE VIEW over_catalog AS SELECT oid AS id FROM pg_class");
        Map.of(
                        "'over_frozen', '{id}'", "is a materialized view",
                        "'over_catalog', '{id}'", "system",
                        "'film', '{id}'", "plain view",
                        "'doc', '{}'", "key must name",
                        "'doc', '{nope}'", "has no column 'nope'",
                        "'doc', '{id}', '[1]'", "links must be a JSON object",
                        "'doc', '{id}', '{\"nope\": \"SELECT 1\"}'", "\"nope\" does not exist",
                        "'doc', '{id}', '{\"role\": \"SELECT nope FROM changed\"}'",
                                "the link for public.role doesn't run",
                        "'doc', '{id}', '{\"role\": \"SELECT actor_id, film_id FROM changed\"}'",
                                "the link for public.role doesn't run")
                .forEach((arguments, message) -> assertThatThrownBy(
                                () -> library.run("SELECT rowpost.capture_view('q', " + arguments + ")"))
                        .hasMessageContaining(message));
        assertThat(library.db.number("SELECT count(*) FROM rowpost.captures")).isZero();
    }
}
