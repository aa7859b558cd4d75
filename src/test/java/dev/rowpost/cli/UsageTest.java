package dev.rowpost.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.schema.SchemaVersion;
import dev.rowpost.testing.Programs;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UsageTest {
    @Test
    void noCommandShowsThemAll() {
        Cli cli = Cli.run().exited(Exit.MISTAKE);

        assertThat(cli.out()).isEmpty();
        assertThat(cli.err()).contains("migrate", "run", "status", "doctor", "requeue", "backfill", "Exit codes");
    }

    @ParameterizedTest
    @ValueSource(strings = {"migrate", "run", "status", "doctor", "requeue", "backfill", "verify"})
    void everyCommandHasHelpAndTheSharedOptions(String command) {
        assertThat(Cli.run(command, "--help").succeeded().out()).contains("rowpost " + command, "--config", "--url");
    }

    @Test
    void theVersionNamesTheSchema() {
        assertThat(Cli.run("--version").succeeded().out()).contains("(schema version " + SchemaVersion.CURRENT + ")");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            statsu                                       | unknown command statsu (did you mean
            nosuchcommand --help                         | unknown command nosuchcommand
            status --pasword hunter2                      | unknown option --pasword
            status --pasword=hunter2                     | unknown option --pasword
            status postgresql://u:hunter2@127.0.0.1/d    | a URL goes after --url
            postgresql://u:hunter2@127.0.0.1/d status    | a URL goes after --url
            requeue q postgresql://u:hunter2@127.0.0.1/d | a URL goes after --url
            migrate --from postgresql://u:hunter2@h/d    | <URL>
            status --config postgresql://u:hunter2@h/d   | --config takes a file
            status --url mysql://u:hunter2@127.0.0.1/d   | --url is not a PostgreSQL URL
            status --url                                 | Missing required parameter
            status                                       | no database is named
            run                                          | rowpost.yaml does not exist
            run --max-outage 5                           | goes with --until-idle
            requeue                                      | QUEUE
            requeue q 1.5                                | 1.5
            migrate --from 1                             | --from goes with --print
            migrate --print --from 99999                 | --from must be from 0 to
            migrate --print --json                       | remove --locations and --json
            migrate --locations no/such/folder           | is not a readable folder
            """)
    void aMistakeGetsOneLineWithoutTheSecret(String command, String message) {
        assertThat(Cli.run(command.split(" ", -1)).complaint(Exit.MISTAKE))
                .contains(message)
                .doesNotContain("hunter2");
    }

    @Test
    void bashCompletesCommandsAndOptions(@TempDir Path folder) throws Exception {
        Path script = Files.writeString(
                folder.resolve("completion"), Cli.run("completion").succeeded().out());
        String typing = """
                source "$0"
                press_tab() { COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*"; _complete_rowpost; echo "${COMPREPLY[@]}"; }
                press_tab rowpost mig
                press_tab rowpost run --unt""";

        Process bash = new ProcessBuilder(Programs.require("bash"), "-c", typing, script.toString()).start();

        assertThat(new String(bash.getInputStream().readAllBytes(), StandardCharsets.UTF_8).lines())
                .containsExactly("migrate", "--until-idle");
    }
}
