package dev.rowpost.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.tools.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class MoveCheckTest {
    private static final String OBJECTS = "SELECT count(*) FROM pg_depend WHERE objid >= 16384";

    @AutoClose
    private final MoveScene scene = new MoveScene(TestDatabase.empty());

    private final TestDatabase source = scene.source;
    private final TestDatabase target = scene.target;

    @Test
    void everyProblemIsListedBeforeAnythingChanges() {
        source.run("""
                CREATE TABLE secret (id int PRIMARY KEY); ALTER TABLE secret ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
                SELECT lo_from_bytea(0, 'x'); ALTER DATABASE %s SET work_mem = '5MB'""".formatted(source.name()));
        source.superuser().run("""
                CREATE EXTENSION pageinspect; CREATE TABLE theirs (id int PRIMARY KEY); GRANT SELECT ON theirs TO PUBLIC;
                CREATE COLLATION pg_catalog.rare FROM "C"; ALTER TABLE secret ADD name text COLLATE rare;
                CREATE FUNCTION fast(int) RETURNS int LANGUAGE internal AS 'int4abs'; ALTER FUNCTION fast OWNER TO %s;
                CREATE FUNCTION noop() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN END';
                CREATE EVENT TRIGGER audit ON sql_drop EXECUTE FUNCTION noop()""".formatted(TestServer.get().owner()));
        List<Long> before = List.of(source.number(OBJECTS), target.number(OBJECTS));

        Cli move = scene.run("move").exited(Exit.FOUND);

        assertThat(move.out())
                .contains(
                        "owns public.theirs",
                        "row security hides rows of public.secret",
                        "As a superuser in the target: ALTER ROLE",
                        "the target lacks the collation rare",
                        "the source has large objects",
                        "As a superuser in the target: CREATE EXTENSION IF NOT EXISTS pageinspect WITH SCHEMA public;",
                        "the target refuses function fast(integer) in public",
                        "Note: The event trigger audit isn't copied",
                        "settings aren't copied: work_mem")
                .doesNotContain(TestServer.PASSWORD);
        assertThat(List.of(source.number(OBJECTS), target.number(OBJECTS))).isEqualTo(before);
    }

    @Test
    void anOwnersRevokedRightsStopTheMoveAndAGroupsTableDoesNot() {
        String group = TestServer.get().createRole("group");
        source.superuser()
                .run("GRANT %s TO %s".formatted(group, TestServer.get().owner()));
        source.run("""
                CREATE SCHEMA shared; GRANT CREATE ON SCHEMA shared TO %1$s; CREATE TABLE shared.t (id int); ALTER TABLE shared.t OWNER TO %1$s;
                CREATE TABLE ledger (id int); REVOKE UPDATE, DELETE ON ledger FROM CURRENT_USER; REVOKE CONNECT ON DATABASE %2$s FROM PUBLIC""".formatted(group, source.name()));

        JsonNode result =
                scene.run("move", "--check", "--json").exited(Exit.FOUND).json();

        assertThat(result.get("problems"))
                .singleElement()
                .asString()
                .contains("revoked rights from the owner of public.ledger");
        assertThat(result.get("notes").toString()).contains("privileges on the database itself");
    }

    @Test
    void anExtensionThatASuperuserHasCreatedWillDoAndItsCommentStopsNothing() {
        source.superuser().run("CREATE SCHEMA tools; CREATE EXTENSION pageinspect SCHEMA tools");
        source.superuser().run("ALTER SCHEMA tools OWNER TO " + TestServer.get().owner());
        String fix = scene.run("move", "--check", "--json")
                .exited(Exit.FOUND)
                .json()
                .at("/problems/0/fix")
                .asString();
        Session admin = target.superuser().run(fix.replace("As a superuser in the target: ", ""));

        assertThat(scene.run("move", "--check").succeeded().out()).isEqualTo("Nothing stops the move.\n");
        assertThat(target.lines("SELECT nspname FROM pg_namespace WHERE nspname ~ 'rowpost'"))
                .isEmpty();

        admin.run("ALTER EXTENSION pageinspect SET SCHEMA public");
        assertThat(scene.run("move", "--check").exited(Exit.FOUND).out())
                .contains("pageinspect is in schema tools of the source, and in public of the target");
    }

    @Test
    void aTargetThatIsNotEmptyOrIsTheSourceIsRefused() {
        target.run("CREATE TABLE mine (id serial)");

        assertThat(scene.run("move").exited(Exit.FOUND).out())
                .contains("the target isn't empty: it has table public.mine\n");
        assertThat(scene.run("move", "--url", target.url() + "?application_name=other")
                        .exited(Exit.FOUND)
                        .out())
                .contains("the same database");
    }

    @Test
    void anotherLocaleMustBeAcceptedAndANarrowerEncodingIsRefused() {
        TestDatabase latin = source.closeLater(TestDatabase.empty("ENCODING 'LATIN1' LOCALE 'C'"));

        assertThat(Cli.run(scene.environment(), "move", "--to", latin.url(), "--leave-behind", "locale")
                        .exited(Exit.FOUND)
                        .out())
                .contains("may not take its text", "TEMPLATE template0 ENCODING 'UTF8'");
        assertThat(scene.run("move", "--url", latin.url(), "--check")
                        .exited(Exit.FOUND)
                        .out())
                .contains("may sort or compare differently");
        scene.run("move", "--url", latin.url(), "--check", "--leave-behind", "locale")
                .succeeded();
    }

    @Test
    void missingRightsAndProgramsAreNamed(@TempDir Path folder) throws IOException {
        String guest = TestServer.get().createRole("guest");
        Map<String, String> environment = Map.of("ROWPOST_URL", source.url(guest), "PATH", folder.toString());

        assertThat(Cli.run(environment, "move", "--to", target.url(guest))
                        .exited(Exit.FOUND)
                        .out())
                .contains(
                        "may not create the schema rowpost", "may not create schemas in the target", "not on the PATH");

        for (String name : List.of("pg_dump", "pg_restore")) {
            Path program = Files.writeString(folder.resolve(name), "#!/bin/sh\necho 'pg_dump (PostgreSQL) 13.2'\n");
            assertThat(program.toFile().setExecutable(true)).isTrue();
        }
        assertThat(Cli.run(environment, "move", "--to", target.url())
                        .exited(Exit.FOUND)
                        .out())
                .contains("pg_dump is of version 13");
    }

    @Test
    void badOptionsAreMistakes() {
        assertThat(scene.run("move", "--check", "--schema", "nope").complaint(Exit.MISTAKE))
                .contains("no schema nope");
        assertThat(scene.run("move", "--jobs", "0").complaint(Exit.MISTAKE)).contains("--jobs");
        assertThat(scene.run("move", "--leave-behind", "x").complaint(Exit.MISTAKE))
                .contains("large-objects or locale");
    }
}
