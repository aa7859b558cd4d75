package dev.rowpost.cli;

import static dev.rowpost.cli.MoveScene.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.move.Move;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.tools.Session;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MoveCommandTest {
    private static final String WRITES = """
            INSERT INTO loan (day, member, book) VALUES ('2025-05-05', 1, '1001'); UPDATE member SET standing = 'regular' WHERE id < 9;
            INSERT INTO fine SELECT max(id) + 1, 3, 5 FROM fine; UPDATE "Book" SET shelf = -shelf WHERE shelf = 1;
            DELETE FROM visit WHERE ctid = (SELECT min(ctid) FROM visit); UPDATE turn SET place = 3 - place;
            INSERT INTO map VALUES (2, 'new', 1); INSERT INTO search VALUES ('2024-01-01', 'x'); INSERT INTO shelved VALUES ('1001')""";

    @AutoClose
    private final MoveScene scene = new MoveScene(TestDatabase.migrated());

    private final TestDatabase source = scene.source;
    private final TestDatabase target = scene.target;

    @Test
    void triggersAndUnvalidatedConstraintsTakeEffectOnlyAtTheCutOver() throws Exception {
        scene.withLibrary().source.run(Files.readString(MoveScene.AWKWARD));
        Cli move = scene.startUntilReady();
        source.run(WRITES).run("DELETE FROM fine WHERE id = 1");

        scene.assertSameRows();
        List<String> following = MoveScene.parts(target);
        assertThat(following).noneMatch(part -> part.contains("NOT VALID"));
        assertThat(target.lines("SELECT min FROM a_title")).containsExactly("title\t1");
        assertThat(target.text("SELECT relispopulated FROM pg_class WHERE relname = 'unfilled'"))
                .startsWith("f");
        assertThat(target.number("SELECT count(*) FROM pg_stats WHERE tablename = 'book_title'"))
                .isOne();

        // A write comes late, so the cut-over gives up.
        try (Move cutover = scene.find()) {
            cutover.finish();
            cutover.finish();
            assertThat(MoveScene.parts(target)).isEqualTo(MoveScene.parts(source));
            source.run(WRITES);
            assertThat(source.text("SELECT paused FROM rowpost.queues")).startsWith("t");
        }
        scene.assertSameRows();
        assertThat(MoveScene.parts(target)).isEqualTo(following);

        // This one is killed.
        Move killed = scene.find();
        killed.finish();
        source.run(WRITES);
        target.run("SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory' AND objid = 12"
                + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())");
        scene.assertSameRows();
        until(() -> scene.state().equals("following"));
        assertThat(MoveScene.parts(target)).isEqualTo(following);
        assertThatThrownBy(killed::complete).isInstanceOf(SQLException.class);
        killed.close();

        try (Move cutover = scene.find()) {
            cutover.finish();
            cutover.complete();
        }
        assertThat(move.succeeded().out()).contains("The cut-over has finished");
        assertThat(move.out() + move.err()).doesNotContain(TestServer.PASSWORD, "Problem", "differed");
        assertThat(MoveScene.parts(target)).isEqualTo(MoveScene.parts(source));
        assertThat(target.lines("SELECT nspname FROM pg_namespace WHERE nspname ~ 'rowpost'"))
                .isEmpty();
    }

    @Test
    void onlyTheNamedSchemasMoveAndTheirObjectsKeepOtherOwners() {
        String other = TestServer.get().createRole("other");
        source.superuser().run("GRANT " + other + " TO " + TestServer.get().owner());
        source.run("""
                CREATE SCHEMA "A*"; CREATE SCHEMA "Ab"; CREATE SCHEMA tools; CREATE EXTENSION citext SCHEMA tools;
                GRANT ALL ON SCHEMA "A*", tools TO %1$s; CREATE TABLE "Ab".t (id int PRIMARY KEY);
                CREATE TABLE "A*".t (id int PRIMARY KEY, name tools.citext); INSERT INTO "A*".t VALUES (1, 'x');
                ALTER SCHEMA "A*" OWNER TO %1$s; ALTER TABLE "A*".t OWNER TO %1$s;
                SELECT rowpost.create_queue('other'); SELECT rowpost.capture('other', '"A*".t')""".formatted(other));
        target.superuser().run("GRANT CREATE ON DATABASE " + target.name() + " TO " + other);
        target.run(
                "CREATE TABLE mine (id int); CREATE SCHEMA rowpost_target; CREATE TABLE rowpost_target.applied_events ()");

        Cli move = scene.startUntilReady("--schema", "A*");

        assertThat(target.lines("SELECT schemaname, tablename, tableowner FROM pg_tables WHERE tablename = 't'"))
                .singleElement()
                .asString()
                .contains("A*", other);
        assertThat(target.text("SELECT name FROM \"A*\".t")).isEqualTo("x");
        assertThat(target.lines("SELECT tgname FROM pg_trigger")).isEmpty();
        assertThat(move.stop()).isZero();
        assertThat(scene.run("move").complaint(Exit.MISTAKE)).contains("began with --schema A*");

        assertThat(scene.run("uninstall").succeeded().out()).contains("has other queues");
        assertThat(source.lines("SELECT queue FROM rowpost.queues")).containsExactly("other");
        scene.run("uninstall").succeeded();
        assertThat(target.lines("SELECT tablename FROM pg_tables WHERE schemaname = 'rowpost_target'"))
                .containsExactly("applied_events");
    }

    @Test
    void theApplicationsTablesGoToTheTargetsOwnerAndNeverToAnAdministrator() {
        String owner = TestServer.get().createRole("owner");
        String administrator = TestServer.get().createRole("administrator");
        source.run("CREATE TABLE a (id int PRIMARY KEY); ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC");
        TestDatabase other = source.closeLater(TestDatabase.empty());
        other.superuser()
                .run("ALTER DATABASE %1$s OWNER TO %2$s; ALTER SCHEMA public OWNER TO %2$s; ALTER ROLE %3$s SUPERUSER"
                        .formatted(other.name(), owner, administrator));
        String owners =
                "SELECT relowner::regrole FROM pg_class WHERE relname = 'a' UNION ALL SELECT defaclrole::regrole FROM pg_default_acl";

        // The schema is all that counts here, so this lock stops each move before it captures.
        Session gate = source.session().run("BEGIN; LOCK a IN ROW EXCLUSIVE MODE");
        for (String url : List.of(other.url(owner), target.url(administrator))) {
            Cli move = Cli.start(scene.environment(), "move", "--to", url);
            until(() -> move.err().contains("Copied the schema") || !move.isRunning());
            assertThat(move.stop()).as(move::out).isEqualTo(Exit.UNFINISHED);
        }
        gate.run("ROLLBACK");

        assertThat(other.lines(owners)).containsExactly(owner, owner);
        assertThat(target.lines(owners))
                .hasSize(2)
                .containsOnly(TestServer.get().owner());
    }

    @Test
    void aMigrationDuringTheLoadIsFollowedAndItsIndexesAreBuilt() {
        source.run("""
                CREATE TABLE a (id int PRIMARY KEY, old text); CREATE INDEX by_name ON a (old); CREATE INDEX gone ON a (id, old);
                INSERT INTO a SELECT n, n FROM generate_series(1, 100) n""");
        Session gate = source.session().run("BEGIN; LOCK a IN ROW EXCLUSIVE MODE");
        Cli move = scene.start();
        MoveScene.awaitBlockedBy(gate);
        Session load = target.session().run("BEGIN; LOCK a IN SHARE MODE");
        gate.run("COMMIT");
        MoveScene.awaitBlockedBy(load);

        source.run("""
                ALTER TABLE a RENAME old TO name; DROP INDEX gone; ALTER TABLE a ADD code uuid DEFAULT gen_random_uuid() UNIQUE;
                CREATE TABLE b (id int PRIMARY KEY, code uuid REFERENCES a (code)); INSERT INTO b SELECT id, code FROM a""");
        load.run("COMMIT");

        MoveScene.awaitReady(move);
        scene.assertSameRows();
        assertThat(MoveScene.parts(target))
                .filteredOn(part -> !part.contains("NOT NULL"))
                .containsExactlyElementsOf(MoveScene.parts(source).stream()
                        .filter(part -> !part.contains("NOT NULL"))
                        .toList());
    }

    @Test
    void aTableThatIsRenamedInTheSourceStopsTheCutOverUntilItsCopyIsRenamed() throws SQLException {
        source.run("CREATE TABLE a (id int PRIMARY KEY); INSERT INTO a VALUES (1)");
        Cli move = scene.startUntilReady();
        source.run("CREATE SCHEMA s; ALTER TABLE a RENAME TO b; ALTER TABLE b SET SCHEMA s");

        String complaint = scene.run("cutover").complaint(Exit.UNFINISHED);
        assertThat(complaint).contains("public.a is now s.b");
        target.run(complaint.replaceFirst(".*In the target: ", ""));

        source.run("INSERT INTO s.b VALUES (2)");
        scene.assertSameRows();
        try (Move cutover = scene.find()) {
            cutover.finish();
            cutover.complete();
        }
        move.succeeded();
    }

    @Test
    void rowsThatBreakAValidForeignKeyStopTheMoveUntilTheyAreCorrected() {
        source.run("CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (id int PRIMARY KEY, a int REFERENCES a)");
        source.superuser().run("SET session_replication_role = replica; INSERT INTO b VALUES (1, 4711)");

        assertThat(scene.run("move").exited(Exit.FOUND).out())
                .contains("foreign key b_a_fkey on public.b", "NOT VALID")
                .doesNotContain("Ready", "4711");

        source.run("INSERT INTO a VALUES (4711)");
        scene.startUntilReady();
        assertThat(MoveScene.parts(target)).isEqualTo(MoveScene.parts(source));
    }
}
