package dev.rowpost.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.tools.Child;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How commands find their database, and what they say when it isn't usable. */
class SourceTest {
    @AutoClose
    private final Shop shop = new Shop();

    @Test
    void theOptionOutranksTheVariableWhichOutranksTheFile() {
        Map<String, String> variable = Map.of("ROWPOST_URL", shop.db.url() + "_variable");
        String jdbc = TestServer.get().jdbcUrl(shop.db.name(), TestServer.get().owner());

        Cli.run(Map.of("ROWPOST_URL", ""), shop.withConfig("status")).succeeded();
        assertThat(Cli.run(variable, shop.withConfig("status")).complaint(Exit.MISTAKE))
                .contains("_variable\" does not exist");
        Cli.run(variable, shop.withConfig("status", "--url", jdbc)).succeeded();
        Cli.run(variable, "--url", shop.db.url(), "status").succeeded();
    }

    @ParameterizedTest
    @ValueSource(strings = {"&user=ann&password=hunter2", ";password=hunter2", "?user=ann;password=hunter2"})
    void aWrongSeparatorDoesNotPrintThePassword(String tail) {
        assertThat(run("run", "jdbc:postgresql://127.0.0.1:" + Child.freePort() + "/shop" + tail)
                        .complaint(Exit.MISTAKE))
                .contains("wrong place")
                .doesNotContain("hunter2");
    }

    @Test
    void aMistypedFileIsNotPassedOverForTheVariable() {
        assertThat(Cli.run(Map.of("ROWPOST_URL", shop.db.url()), "migrate", "--config", "staging.yml")
                        .complaint(Exit.MISTAKE))
                .contains("staging.yml does not exist");
    }

    @ParameterizedTest
    @ValueSource(strings = {"status", "doctor", "run", "run --until-idle", "requeue q", "backfill q"})
    void whatWaitingCannotMendIsAMistake(String command) {
        TestDatabase empty = shop.db.closeLater(TestDatabase.empty());
        String stranger = TestServer.get().createRole("stranger");

        assertThat(run(command, empty.url()).complaint(Exit.MISTAKE)).contains("not installed", "rowpost migrate");
        assertThat(run(command, empty.url() + "x").complaint(Exit.MISTAKE)).contains("correct the database's name");
        assertThat(run(command, empty.url("nobody_here")).complaint(Exit.MISTAKE))
                .contains("nobody_here", "check the user");
        assertThat(run(command, shop.db.url(stranger)).complaint(Exit.MISTAKE)).contains("grant_access");

        shop.db.run("UPDATE rowpost._installation SET version = 1000");
        assertThat(run(command, shop.db.url()).complaint(Exit.MISTAKE)).contains("upgrade Rowpost");
        assertThat(empty.text("SELECT to_regnamespace('rowpost')")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"migrate", "status", "doctor", "requeue q", "run --until-idle --max-outage 0"})
    void aSourceThatIsDownLeavesACommandUnfinished(String command) {
        String address = "127.0.0.1:" + Child.freePort();

        assertThat(run(command, "postgresql://u:hunter2@" + address + "/d").complaint(Exit.UNFINISHED))
                .contains(address)
                .doesNotContain("hunter2");
    }

    private Cli run(String command, String url) {
        return shop.run((command + " --url " + url).split(" ", -1));
    }
}
