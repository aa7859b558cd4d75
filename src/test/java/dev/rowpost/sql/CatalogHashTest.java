package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.TestDatabase;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A refresh skips a table whose hash is the same, so the hash must change whenever observing the table would find something. */
class CatalogHashTest {
    private static final String UNFOLLOWED =
            "SELECT count(*) FROM rowpost._capture c WHERE rowpost._follow(c, rowpost._observe(c)) IS DISTINCT FROM c";

    private static final String CHANGES = """
            ALTER TABLE app.t ADD c int
            ALTER TABLE app.t RENAME c TO d
            ALTER TABLE app.t ALTER d TYPE bigint
            ALTER TABLE app.t ALTER d SET DEFAULT 1
            ALTER TABLE app.t DROP d
            ALTER TABLE app.t ALTER name TYPE text COLLATE "C"
            ALTER TABLE app.t RENAME TO u
            ALTER TABLE app.u RENAME TO t
            ALTER SCHEMA app RENAME TO shop
            ALTER SCHEMA shop RENAME TO app
            ALTER TYPE mood ADD VALUE 'calm'
            ALTER TYPE mood RENAME VALUE 'calm' TO 'quiet'
            ALTER TYPE size RENAME VALUE 's' TO 'small'
            ALTER TYPE pair ADD ATTRIBUTE c int
            ALTER TYPE inner_pair RENAME ATTRIBUTE a TO z
            TRUNCATE app.t
            VACUUM FULL app.t
            ALTER TABLE app.t SET UNLOGGED
            DELETE FROM rowpost._since_crash
            ALTER TABLE app.t SET LOGGED
            ALTER TABLE app.t DROP CONSTRAINT t_pkey
            CREATE UNIQUE INDEX by_id ON app.t (id)
            DROP INDEX app.by_id
            ALTER TABLE app.t ADD PRIMARY KEY (id)
            ALTER TABLE app.t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (id) DEFERRABLE
            ALTER TABLE app.t DISABLE TRIGGER "!rowpost_1"
            ALTER TABLE app.t ENABLE ALWAYS TRIGGER "!rowpost_1"
            DROP TRIGGER "!rowpost_1_truncate" ON app.t
            CREATE TABLE p2 PARTITION OF p FOR VALUES FROM (10) TO (20) PARTITION BY RANGE (id)
            CREATE TABLE p21 PARTITION OF p2 FOR VALUES FROM (10) TO (20)
            TRUNCATE p21
            ALTER TABLE p21 RENAME TO leaf
            ALTER TABLE leaf SET SCHEMA app
            ALTER TABLE app.leaf DISABLE TRIGGER USER
            ALTER TABLE p DETACH PARTITION p1
            DROP TABLE app.leaf
            """;

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated().run("""
            CREATE SCHEMA app;
            CREATE TYPE mood AS ENUM ('glad'); CREATE TYPE size AS ENUM ('s');
            CREATE TYPE inner_pair AS (a int); CREATE TYPE pair AS (a int, b inner_pair[]);
            CREATE TABLE app.t (id int PRIMARY KEY, name text, m mood, s size[], v pair);
            CREATE TABLE p (id int PRIMARY KEY) PARTITION BY RANGE (id);
            CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO (10);
            SELECT rowpost.create_queue('q'); SELECT rowpost.capture('q', 'app.t'); SELECT rowpost.capture('q', 'p')""");

    @Test
    void aRefreshFollowsEveryKindOfChange() {
        for (String change : CHANGES.lines().toList()) {
            db.run(change);
            assertThat(db.number(UNFOLLOWED))
                    .as("before the refresh: " + change)
                    .isEqualTo(1);
            db.run("SELECT rowpost._refresh('q')");
            assertThat(db.number(UNFOLLOWED)).as("after the refresh: " + change).isZero();
        }
    }

    /** Whether a weak hash misses a swap depends on the labels, so there are many. */
    @Test
    void aRefreshFollowsTwoLabelsThatSwapTheirNames() {
        for (int n = 0; n < 12; n++) {
            db.run("ALTER TYPE mood ADD VALUE 'a%1$s'; ALTER TYPE mood ADD VALUE 'b%1$s'".formatted(n));
            db.run("SELECT rowpost._refresh('q')");
            db.run("""
                    ALTER TYPE mood RENAME VALUE 'a%1$s' TO 'spare'; ALTER TYPE mood RENAME VALUE 'b%1$s' TO 'a%1$s';
                    ALTER TYPE mood RENAME VALUE 'spare' TO 'b%1$s'""".formatted(n));
            db.run("SELECT rowpost._refresh('q')");
            assertThat(db.number("SELECT count(*) FROM rowpost._suspicion WHERE scope <> 'schema'"))
                    .isEqualTo(n + 1);
        }
    }

    @Test
    void aRefreshFollowsANewOwner() {
        db.superuser().run("ALTER TABLE app.t OWNER TO CURRENT_USER");
        assertThat(db.number(UNFOLLOWED)).isEqualTo(1);

        db.run("SELECT rowpost._refresh('q')");

        assertThat(db.number(UNFOLLOWED)).isZero();
    }

    /** These leave every xmin as it was. */
    @Test
    void aRefreshFollowsAChangeInTheTransactionThatCaptured() {
        for (String change :
                new String[] {"RENAME v TO w", "ALTER v TYPE varchar", "DISABLE TRIGGER USER", "ALTER id DROP NOT NULL"
                }) {
            db.run("""
                    BEGIN; DROP TABLE IF EXISTS n; CREATE TABLE n (id int NOT NULL UNIQUE, v text);
                    SELECT rowpost.capture('q', 'n', key => '{id}'); ALTER TABLE n %s; COMMIT""".formatted(change));
            assertThat(db.number(UNFOLLOWED))
                    .as("before the refresh: " + change)
                    .isEqualTo(1);
            db.run("SELECT rowpost._refresh('q')");
            assertThat(db.number(UNFOLLOWED)).as("after the refresh: " + change).isZero();
        }
    }

    @Test
    void aNewIndexDoesNotStopAReadOnlyRefresh() {
        db.run("CREATE UNIQUE INDEX ON app.t (name)");

        db.run("BEGIN READ ONLY; SELECT rowpost._refresh('q'); COMMIT");

        assertThat(db.number(UNFOLLOWED)).isZero();
    }
}
