package dev.rowpost.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.testing.TestDatabase;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The test that a worker makes each second sees migrations, and not the application's ordinary work. */
class CatalogWatchTest {
    private static final String STAMP = "SELECT rowpost._catalog_stamp()";

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated().run("""
            CREATE TYPE mood AS ENUM ('ok'); CREATE TYPE pair AS (a int); CREATE FUNCTION f() RETURNS int RETURN 1;
            CREATE TABLE t (id int PRIMARY KEY, v varchar(5) NOT NULL CHECK (v > ''), m mood, p pair); CREATE VIEW v AS SELECT f();
            SELECT rowpost.create_queue('q'), rowpost.capture('q', 't')""");

    @Test
    void eachKindOfMigrationChangesTheStamp() {
        for (String ddl : """
                ALTER TABLE t ADD n int
                ALTER TABLE t RENAME n TO o
                ALTER TABLE t DROP o
                ALTER TABLE t ALTER v DROP NOT NULL
                ALTER TABLE t DROP CONSTRAINT t_v_check
                ALTER TABLE t DISABLE TRIGGER USER
                ALTER TABLE t RENAME TO u
                ALTER TYPE mood RENAME VALUE 'ok' TO 'fine'
                ALTER TYPE pair RENAME ATTRIBUTE a TO b
                CREATE OR REPLACE FUNCTION f() RETURNS int RETURN 2
                CREATE OR REPLACE VIEW v AS SELECT f() WHERE false
                ALTER SCHEMA public RENAME TO app
                CREATE TABLE app.later ()
                DROP TABLE app.later
                SELECT rowpost.capture_schema('q', 'tenant_*')
                SELECT rowpost.purge('q')
                """.lines().toList()) {
            String before = db.text(STAMP);
            assertThat(db.run(ddl).text(STAMP)).as(ddl).isNotEqualTo(before);
        }
    }

    @Test
    void writesAndTemporaryTablesDoNot() {
        // Other tests create and grant roles meanwhile, which the whole server shares.
        db.run("BEGIN ISOLATION LEVEL REPEATABLE READ; CREATE TEMPORARY TABLE earlier ()");
        String before = db.text(STAMP);

        db.run("INSERT INTO t VALUES (1, 'a'); CREATE TEMPORARY TABLE scratch (id int PRIMARY KEY, v text)");
        db.run("TRUNCATE rowpost._pending_1_1");

        assertThat(db.text(STAMP)).isEqualTo(before);
    }

    @Test
    void aWatchSeesAMigrationThatWasOpenAtItsLastTest() {
        QueueStore store = QueueStore.open(db.dataSource(), "q");
        CatalogWatch watch = new CatalogWatch();
        db.run("BEGIN; ALTER TABLE t RENAME v TO w");
        assertThat(watch.hasChanged(store)).isTrue();

        db.run("COMMIT");

        await().until(() -> watch.hasChanged(store));
    }
}
