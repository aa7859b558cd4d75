package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Workers capture a view again after DDL, with its old key, links and settings. */
class FollowViewTest {
    private static final String VIEW = """
            CREATE OR REPLACE VIEW app.doc AS SELECT id, at::date AS day, (SELECT sum(n) FROM app.line WHERE head = h.id) AS total
            FROM app.head h""";
    private static final String DOCS = "SELECT id, date '2027-01-02' AS day, total FROM app.doc";

    @AutoClose
    private final FollowScene scene = new FollowScene();

    @BeforeEach
    void capture() {
        scene.migrate("""
                CREATE SCHEMA app; GRANT USAGE ON SCHEMA app TO %1$s; ALTER DEFAULT PRIVILEGES IN SCHEMA app GRANT SELECT ON TABLES TO %1$s;
                CREATE TABLE app.head (id int PRIMARY KEY, at timestamptz DEFAULT '2027-01-01 20:00Z');
                CREATE TABLE app.line (head int, n int) PARTITION BY LIST (n); CREATE TABLE app.line1 PARTITION OF app.line FOR VALUES IN (1);
                INSERT INTO app.head SELECT generate_series(1, 6); INSERT INTO app.line VALUES (1, 1), (2, 1); %2$s;
                SET search_path = app;
                SELECT rowpost.capture_view('q', 'doc', '{id}', '{"line": "SELECT id FROM changed JOIN head ON id = head"}', time_zone => 'Asia/Tokyo');
                RESET search_path; SELECT rowpost.backfill('q')""".formatted(scene.role, VIEW));
    }

    @Test
    void aViewIsReplacedOrCreatedAgain() {
        scene.migrate(VIEW + " WHERE id > 1").assertCopy("app.doc", DOCS);
        scene.migrate("DROP VIEW app.doc", "INSERT INTO app.line VALUES (3, 1)", VIEW)
                .assertCopy("app.doc", DOCS);
        scene.migrate("ALTER VIEW app.doc RENAME TO old; " + VIEW + " WHERE id < 6")
                .assertCopy("app.doc", DOCS);
    }

    @Test
    void aTableBeneathItIsSwapped() {
        scene.migrate(
                "CREATE TABLE app.next (head bigint, n int); INSERT INTO app.next VALUES (4, 4)",
                "ALTER TABLE app.line RENAME TO old; ALTER TABLE app.next RENAME TO line",
                VIEW,
                "DROP TABLE app.old; INSERT INTO app.line VALUES (5, 5)");

        scene.assertCopy("app.doc", DOCS);
        assertThat(scene.db.lines("SELECT base_table FROM rowpost.links WHERE NOT derived"))
                .containsExactly("app.line");
    }

    @Test
    void aLinkThatNamesARenamedColumnIsLeftToAPerson() {
        scene.migrate("ALTER TABLE app.line RENAME head TO head_id");

        assertThat(scene.db.problems()).anyMatch(problem -> problem.contains("links may miss changes"));
    }

    @Test
    void anInheritanceChildIsAdded() {
        scene.migrate("CREATE TABLE app.child (more int) INHERITS (app.head); INSERT INTO app.child VALUES (7)");
        scene.assertCopy("app.doc", DOCS);
        long repairs = scene.db.number("SELECT count(*) FROM rowpost.repairs");

        scene.migrate("UPDATE app.head SET id = 8 WHERE id = 7").assertCopy("app.doc", DOCS);
        scene.migrate("TRUNCATE app.child").assertCopy("app.doc", DOCS);
        assertThat(scene.db.number("SELECT count(*) FROM rowpost.repairs")).isEqualTo(repairs);
    }

    @Test
    void aNewPartitionIsTruncated() {
        String create =
                "CREATE TABLE app.line%1$s PARTITION OF app.line FOR VALUES IN (%1$s); INSERT INTO app.line VALUES (1, %1$s)";
        scene.migrate(create.formatted(2), "TRUNCATE app.line2").assertCopy("app.doc", DOCS);
        assertThat(scene.db.lines("SELECT cause FROM rowpost.repairs")).noneMatch(cause -> cause.contains("partition"));

        scene.migrate(create.formatted(3) + "; TRUNCATE app.line3").assertCopy("app.doc", DOCS);
    }
}
