package dev.rowpost.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** {@code cutover --to}, with no configuration. */
class CutoverAfterMoveTest {
    private static final String SCHEMA = """
            CREATE TABLE item (id serial PRIMARY KEY, n int, touched bool);
            INSERT INTO item (n) VALUES (-1);
            ALTER TABLE item ADD CHECK (n > 0) NOT VALID;
            CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.touched := true; RETURN NEW; END';
            CREATE TRIGGER touch BEFORE INSERT ON item FOR EACH ROW EXECUTE FUNCTION touch();
            CREATE RULE keep AS ON DELETE TO item DO INSTEAD NOTHING;
            CREATE MATERIALIZED VIEW total AS SELECT count(*), now() FROM item;
            CREATE MATERIALIZED VIEW doubled AS SELECT count * 2 AS n FROM total;
            CREATE SCHEMA other; CREATE TABLE other.log (id serial PRIMARY KEY); INSERT INTO other.log DEFAULT VALUES""";

    @AutoClose
    private final MoveScene scene = new MoveScene(TestDatabase.migrated().run(SCHEMA));

    @Test
    void oneLiveRunLeavesATargetThatIsReadyWhileAnotherSchemaIsStillWritten() {
        Cli move = scene.startUntilReady("--schema", "public");
        scene.source.session().run("BEGIN; INSERT INTO other.log DEFAULT VALUES");
        Cli cutover = startLive();
        scene.source.run("INSERT INTO item (n) VALUES (2)");

        JsonNode result = cutover.pressEnter().succeeded().json();
        assertThat(cutover.err()).contains("stay behind: other", "will refresh public.total, public.doubled");
        assertThat(result.get("lacking")).isEmpty();
        assertThat(result.get("notes")).isEmpty();
        assertThat(result.get("compared_whole")).isEmpty();
        move.succeeded();
        assertThat(scene.target.text("SELECT n FROM doubled")).isEqualTo("4");
        assertThat(scene.target.text("INSERT INTO item (n) VALUES (3) RETURNING id, touched"))
                .isEqualTo("3|t");
        assertThat(scene.target.lines("SELECT nspname FROM pg_namespace WHERE nspname ~ 'rowpost'"))
                .isEmpty();
    }

    @Test
    void aWriteToTheTargetThatCommitsWhileItsTriggersAreEnabledIsFound() {
        scene.startUntilReady("--schema", "public");
        Cli cutover = startLive();
        Session writer = scene.target.session().run("BEGIN; LOCK item IN SHARE MODE");
        cutover.pressEnter();
        MoveScene.awaitBlockedBy(writer);
        writer.run("INSERT INTO item VALUES (99, 99); COMMIT");

        assertThat(cutover.exited(Exit.FOUND).out()).contains("the target changed");

        writer.run("DELETE FROM item WHERE id = 99").run("BEGIN; INSERT INTO item VALUES (99, 99)");
        assertThat(scene.run("cutover").exited(Exit.FOUND).out())
                .contains("an open transaction has written to the target");
    }

    @Test
    void theStatementsForMigrationsDuringAMoveFireNoTriggerAndDropWhatTheSourceHas() {
        scene.source.run("""
                ALTER TABLE item ADD CONSTRAINT small CHECK (n < 100); CREATE TABLE gone (id int PRIMARY KEY REFERENCES item);
                CREATE SEQUENCE ticket MAXVALUE 99 START 50 CYCLE; SELECT setval('ticket', 7); SELECT rowpost.create_queue('mail')""");
        Cli move = scene.startUntilReady("--schema", "public");
        assertThat(move.err()).contains("queues aren't copied: mail");
        scene.source.run("""
                ALTER TABLE item DROP CONSTRAINT small; DROP TABLE gone;
                CREATE FUNCTION bump() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.n := NEW.n + 1; RETURN NEW; END';
                CREATE TRIGGER bump BEFORE INSERT ON item FOR EACH ROW EXECUTE FUNCTION bump()""");

        JsonNode first = scene.run("cutover", "--json").exited(Exit.FOUND).json();
        assertThat(first.get("problems").toString()).contains("other queues: mail");
        first.get("lacking").forEach(statement -> scene.target.run(statement.asString()));
        scene.source.run("INSERT INTO item (n) VALUES (2)");

        assertThat(scene.run("cutover", "--json", "--leave-behind", "queues")
                        .succeeded()
                        .json()
                        .get("lacking"))
                .isEmpty();
        assertThat(scene.target.text("INSERT INTO item (n) VALUES (100) RETURNING n, nextval('ticket')"))
                .isEqualTo("101|8");
        assertThat(scene.target.lines("SELECT conname FROM pg_constraint WHERE contype = 'f'"))
                .isEmpty();
    }

    private Cli startLive() {
        Cli cutover = Cli.start(
                scene.environment(), "cutover", "--to", scene.target.url(), "--live", "--json", "--quiet-for", "1h");
        scene.target.closeLater(cutover::stop);
        MoveScene.until(() -> cutover.err().contains("Stop writes now") || !cutover.isRunning());
        return cutover;
    }

    @Test
    void aRunThatFailsLeavesTheMoveFollowing() {
        scene.startUntilReady().stop();
        scene.target.run("UPDATE rowpost_target.move SET state = 'loading'");
        assertThat(scene.run("cutover").complaint(Exit.UNFINISHED)).contains("the move is still loading");
        Cli move = scene.startUntilReady();

        // The cut-over stops as it enables the triggers, and a write comes after that.
        Session lock = scene.target.session().run("BEGIN; LOCK item IN SHARE MODE");
        Cli cutover = Cli.start(scene.environment(), "cutover", "--to", scene.target.url());
        MoveScene.awaitBlockedBy(lock);
        scene.source.run("INSERT INTO item (n) VALUES (2)");
        lock.run("COMMIT");
        assertThat(cutover.exited(Exit.FOUND).out()).contains("the source changed");
        scene.assertSameRows();

        scene.run("cutover").succeeded();
        move.succeeded();
        assertThat(MoveScene.parts(scene.target)).isEqualTo(MoveScene.parts(scene.source));
    }
}
