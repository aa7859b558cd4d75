package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.tools.Session;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The tables and their sequences belong to another role than schema rowpost. {@link TransparencyTest} has the usual case. */
class LastvalTest {
    private final String role = TestServer.get().createRole("application");

    @AutoClose
    private final TestDatabase db =
            TestDatabase.migrated().run("SELECT rowpost.create_queue('q'), rowpost.grant_access(?, 'admin')", role);

    private final Session application = db.session(role);

    LastvalTest() {
        db.superuser().run("CREATE SCHEMA app AUTHORIZATION " + role);
        application.run("""
                CREATE TABLE app.orders (id int GENERATED ALWAYS AS IDENTITY (START 500) PRIMARY KEY);
                CREATE TABLE app.tags (name text PRIMARY KEY);
                SELECT rowpost.capture('q', 'app.tags')""");
    }

    @Test
    void captureLendsTheRightToReadTheSchemasSequences() {
        application.run("INSERT INTO app.orders DEFAULT VALUES; INSERT INTO app.tags VALUES ('a'), ('b')");

        assertThat(application.number("SELECT lastval()")).isEqualTo(500);
        assertThat(db.problems()).isEmpty();
    }

    @Test
    void withoutThatRightLastvalFailsAndGivesNoOtherNumber() {
        application.run("CREATE SEQUENCE app.later START 70");
        for (Session writer : List.of(application, db.superuser())) {
            long drawn = writer.number("SELECT nextval('app.later')");
            for (int write = 0; write < 3; write++) {
                writer.run("INSERT INTO app.tags VALUES (gen_random_uuid())");

                assertThatThrownBy(() -> writer.run("SELECT lastval()"))
                        .hasMessageContaining(
                                writer.equals(application)
                                        ? "permission denied for sequence _no_lastval"
                                        : "not yet defined");
                assertThat(writer.number("SELECT currval('app.later')")).isEqualTo(drawn);
            }
        }

        application.run(db.text("SELECT fix FROM rowpost.problems WHERE problem LIKE '%lastval() fails%app.later'"));
        application.run("SELECT nextval('app.later'); DELETE FROM app.tags");
        assertThat(application.number("SELECT lastval()")).isEqualTo(72);
        assertThat(db.problems()).isEmpty();
    }

    /** A logical subscriber writes in such an operation too. */
    @Test
    void aWriteInASecurityRestrictedOperationIsCaptured() {
        db.session(role).run("""
                CREATE FUNCTION app.tag() RETURNS text LANGUAGE sql AS 'INSERT INTO app.tags VALUES (gen_random_uuid()) RETURNING name';
                CREATE MATERIALIZED VIEW app.tagged AS SELECT app.tag() FROM generate_series(1, 3)""");

        assertThat(db.number("SELECT pending FROM rowpost.queues")).isEqualTo(3);
    }

    @Test
    void aTruncateThatFailsHalfwayLeavesIt() {
        application.run("INSERT INTO app.tags VALUES ('a'), ('b'), ('c'); INSERT INTO app.orders DEFAULT VALUES");
        db.run("ALTER TABLE rowpost._pending_1 ADD CHECK (op <> 'd')");

        assertThatThrownBy(() -> application.run("TRUNCATE app.tags")).hasMessageContaining("check constraint");

        assertThat(application.number("SELECT lastval()")).isEqualTo(500);
    }

    @ParameterizedTest
    @ValueSource(longs = {Long.MAX_VALUE, 0, -1, Long.MIN_VALUE + 2})
    void eachSessionKeepsItsOwnValueAndShowsItToNoOther(long value) {
        db.run("CREATE SEQUENCE wide MINVALUE -9223372036854775808 START " + value + "; GRANT USAGE ON wide TO PUBLIC");
        Session other =
                db.session(role).run("INSERT INTO app.orders DEFAULT VALUES; INSERT INTO app.tags VALUES ('a')");

        application.run("SELECT nextval('public.wide'); INSERT INTO app.tags VALUES ('b')");

        assertThat(application.number("SELECT lastval()")).isEqualTo(value);
        assertThat(other.number("SELECT lastval()")).isEqualTo(500);
        assertThat(other.text("SELECT last_value FROM rowpost._lastval")).isEqualTo("1");
    }
}
