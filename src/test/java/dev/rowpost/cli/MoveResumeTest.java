package dev.rowpost.cli;

import static dev.rowpost.cli.MoveScene.awaitBlockedBy;
import static dev.rowpost.cli.MoveScene.until;
import static dev.rowpost.testing.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.move.Move;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A lock holds the move in one step after another, and there it is stopped. A stop only drops its connections, as a kill does. */
class MoveResumeTest {
    private static final String ADVISORY = " FROM pg_locks WHERE locktype = 'advisory' AND objid = 11 AND granted"
            + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
    private static final String WRITE = "INSERT INTO member (branch) VALUES (1)";

    @AutoClose
    private final MoveScene scene = new MoveScene(TestDatabase.migrated());

    private final TestDatabase source = scene.source;
    private final TestDatabase target = scene.target;

    @Test
    void theSameCommandResumesFromEachStep() throws Exception {
        scene.withLibrary();
        Session inSource = source.session();
        Session inTarget = target.session();

        stopAt(scene.start(), inTarget.run("BEGIN; CREATE TABLE member ()"));
        assertThat(target.lines("SELECT relname FROM pg_class WHERE oid >= 16384 AND relkind = 'r'"))
                .isEmpty();

        inSource.run("BEGIN; LOCK loan IN ROW EXCLUSIVE MODE");
        stopAt(scene.start(), inSource);
        assertThat(scene.state()).isEqualTo("capturing");
        assertThat(source.lines("SELECT queue FROM rowpost.queues")).isEmpty();

        inTarget.run("BEGIN; LOCK \"Book\" IN SHARE MODE");
        stopAt(scene.start(), inTarget);
        assertThat(scene.state()).isEqualTo("loading");
        try (Move early = scene.find()) {
            assertThatThrownBy(early::finish).hasMessageContaining("still loading");
        }
        source.run(WRITE);

        // The sink's writes pass this lock, and a foreign key doesn't.
        inTarget.run("BEGIN; LOCK member IN ROW EXCLUSIVE MODE");
        stopAt(scene.start(), inTarget);
        assertThat(scene.state()).isEqualTo("indexing");
        source.run(WRITE);

        inTarget.run("BEGIN; LOCK member IN ROW EXCLUSIVE MODE");
        Cli verifying = scene.start();
        awaitBlockedBy(inTarget);
        inSource.run("BEGIN; LOCK \"Book\"");
        inTarget.run("ROLLBACK");
        until(() -> scene.state().equals("verifying"));
        stopAt(verifying, inSource);
        assertThat(scene.state()).isEqualTo("verifying");
        source.run(WRITE);
        target.run("UPDATE \"Book\" SET title = 'edited' WHERE shelf = 7");

        Cli move = scene.startUntilReady();
        scene.assertSameRows();
        assertThat(move.err()).contains("differed and were sent again: 1.");
        assertThat(MoveScene.parts(target))
                .containsExactlyElementsOf(MoveScene.parts(source).stream()
                        .map(part -> part.replace("touch O", "touch D"))
                        .toList());

        assertThat(scene.run("move").complaint(Exit.UNFINISHED)).contains("another `rowpost move`");
        assertThat(scene.run("uninstall").complaint(Exit.UNFINISHED)).contains("is running");

        target.run(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'rowpost'");
        until(() -> move.err().contains("Trying again") && target.number("SELECT count(*)" + ADVISORY) == 1);
        source.run(WRITE);
        scene.assertSameRows();
        assertThat(move.stop()).isZero();
    }

    @Test
    void uninstallGivesUpAMoveAndLeavesTheUsersData() {
        source.run("CREATE TABLE a (id int PRIMARY KEY); INSERT INTO a VALUES (1)");
        assertThat(scene.startUntilReady().stop()).isZero();
        source.run("INSERT INTO a VALUES (2)");

        TestDatabase stranger = source.closeLater(TestDatabase.empty());
        for (String command : new String[] {"move", "uninstall"}) {
            assertThat(scene.run(command, "--url", stranger.url()).complaint(Exit.MISTAKE))
                    .contains("from the database " + source.name());
        }
        assertThat(Cli.run(scene.environment(), "move", "--to", stranger.url())
                        .exited(Exit.FOUND)
                        .out())
                .contains("has a queue named move");
        assertThat(Cli.run(scene.environment(), "uninstall", "--to", stranger.url())
                        .complaint(Exit.MISTAKE))
                .contains("this target has no move");
        assertThat(Cli.run(scene.environment(), "uninstall").exited(Exit.FOUND).out())
                .contains("1 undelivered events", "add --to");

        assertThat(scene.run("uninstall").succeeded().out()).contains("was not cut over");

        String ours =
                "SELECT nspname FROM pg_namespace WHERE nspname ~ 'rowpost' UNION ALL SELECT tgname FROM pg_trigger";
        assertThat(source.lines(ours)).isEmpty();
        assertThat(target.lines(ours)).isEmpty();
        assertThat(target.lines("TABLE a")).containsExactly("1");
        assertThat(scene.run("uninstall").succeeded().out()).contains("not installed");
    }

    /** Stops the move while it waits for that session's transaction, and then ends the transaction. */
    private void stopAt(Cli move, Session holder) {
        awaitBlockedBy(holder);
        CompletableFuture<Integer> exitCode = inBackground(move::stop);
        until(() -> target.number("SELECT count(*)" + ADVISORY) == 0);
        holder.run("ROLLBACK");
        assertThat(exitCode.join()).as(move::err).isEqualTo(Exit.UNFINISHED);
        assertThat(move.err()).contains("Stopped.");
    }
}
