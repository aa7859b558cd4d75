package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.tools.Session;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Following runs as the schema's owner, but only does what the role that captured could have done. */
class FollowRightsTest {
    private static final String TABLE = "CREATE TABLE app.%1$s (id int PRIMARY KEY); INSERT INTO app.%1$s VALUES (1);";

    @AutoClose
    private final FollowScene scene = new FollowScene();

    private final TestDatabase db = scene.db;
    private final String admin = TestServer.get().createRole("admin");
    private final Session superuser = db.superuser().run("CREATE SCHEMA app; GRANT ALL ON SCHEMA app TO PUBLIC");
    private final Session app =
            db.run("SELECT rowpost.grant_access(?, 'admin')", admin).session(admin);

    private String onlyFix() {
        assertThat(db.problems()).singleElement().asString().contains("lacks the rights");
        return db.text("SELECT fix FROM rowpost.problems");
    }

    @Test
    void oneProblemGivesTheGrantAndThenItGoesOn() {
        app.run(TABLE.formatted("a") + "SELECT rowpost.capture_schema('q', 'app')");
        app.run("DROP TABLE app.a;" + TABLE.formatted("a") + TABLE.formatted("b") + TABLE.formatted("c"));
        scene.settle();
        assertThat(onlyFix())
                .isEqualTo("GRANT %s TO %s;".formatted(admin, TestServer.get().owner()));

        superuser.run(onlyFix());

        scene.settle().assertCopy("app.a", "TABLE app.a");
        scene.assertCopy("app.c", "TABLE app.c");
    }

    @Test
    void aTableThatTheCallerMayNotReadIsNotCaptured() {
        app.run("SELECT rowpost.capture_schema('q', 'app')");
        scene.migrate(TABLE.formatted("a"));
        db.session(scene.role).run("SELECT rowpost._follow_step('q', 'add', NULL, 'app.a'::regclass)");
        assertThat(scene.captured()).isEmpty();

        db.run(onlyFix());

        scene.settle().assertCopy("app.a", "TABLE app.a");
    }

    /** Reading its table would run the stranger's index expressions as the schema's owner. */
    @Test
    void aStrangersTableIsNotCapturedEvenIfTheRightsAreThere() {
        String stranger = TestServer.get().createRole("stranger");
        superuser.run("GRANT %s TO %s".formatted(stranger, TestServer.get().owner()));
        db.run("SELECT rowpost.capture_schema('q', 'app')");
        db.session(stranger).run(TABLE.formatted("a"));

        assertThat(scene.settle().captured()).isEmpty();
        assertThat(onlyFix()).startsWith("SELECT rowpost.grant_access(");
    }

    @Test
    void aSuperusersRightsAreNeverAskedFor() {
        db.run("SELECT rowpost.capture_schema('q', 'app')");
        superuser.run(TABLE.formatted("a"));
        assertThat(onlyFix()).startsWith("ALTER TABLE app.a OWNER TO").doesNotContain("GRANT");

        superuser.run(onlyFix());

        scene.settle().assertCopy("app.a", "TABLE app.a");
    }

    @Test
    void noCodeRunsThatHasTakenANameInTheFilter() {
        scene.migrate("""
                CREATE TYPE app.mood AS ENUM ('ok'); CREATE TABLE app.t (id int PRIMARY KEY, m app.mood);
                SELECT rowpost.capture('q', 'app.t', filter => $$m = ANY ('{ok}'::app.mood[])$$); CREATE SEQUENCE app.calls""");

        scene.migrate("""
                ALTER TYPE app.mood RENAME TO old; CREATE DOMAIN app.mood AS app.old CHECK (nextval('app.calls') > 0);
                DROP TABLE app.t; CREATE TABLE app.t (id int PRIMARY KEY, m app.mood)""");

        assertThat(db.text("SELECT is_called FROM app.calls")).isEqualTo("f");
        assertThat(db.lines("SELECT last_error FROM rowpost._follow_failure"))
                .singleElement()
                .asString()
                .contains("uses a value of type");
    }
}
