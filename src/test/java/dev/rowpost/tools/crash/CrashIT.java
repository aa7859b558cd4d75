package dev.rowpost.tools.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.tools.Tools;
import dev.rowpost.tools.peers.Installed;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** One short run, on the PostgreSQL of the PATH if there is one, because the embedded one has no pg_dump. */
class CrashIT {
    private static final Optional<Path> BIN = Installed.findPostgres(14, 18, "initdb", "postgres", "pg_dump");
    private static final StringWriter REPORT = new StringWriter();

    private static int exit;

    @BeforeAll
    @Timeout(400)
    static void run() {
        List<String> arguments = new ArrayList<>(List.of("crash-test", "--seed=1", "--duration=10s", "--rate=1000"));
        BIN.ifPresent(bin -> arguments.add("--postgres=" + bin));
        exit = Tools.commandLine().setOut(new PrintWriter(REPORT)).execute(arguments.toArray(String[]::new));
    }

    @Test
    void thePromisesHoldThroughOneShortSeed() {
        assertThat(exit).as("%s", REPORT).isZero();
        assertThat(REPORT.toString())
                .contains(Fault.KILL.words(), Fault.CRASH_SOURCE.words(), Fault.CRASH_TARGET.words(), "PASSED")
                .containsPattern("replays +[1-9][\\d,]* deliveries")
                .containsPattern("endpoints +[1-9][\\d,]* deliveries")
                .containsPattern("timers +[1-9][\\d,]* delivered, +[1-9][\\d,]* cancelled")
                .containsPattern("[1-9]\\d* migrations of shop")
                .containsPattern("[1-9]\\d* large transfers")
                .containsPattern("sums: [\\d,]+ reads, .* ok");
    }

    @Test
    void dumpsSucceedAndSegmentsAreSealed() {
        if (BIN.isEmpty()) {
            assertThat(REPORT.toString()).contains("pg_dump: NOT RUN");
            throw Installed.missing("no folder of the PATH has a PostgreSQL server with pg_dump");
        }

        assertThat(REPORT.toString())
                .containsPattern("pg_dump: [1-9]\\d* complete dumps, .*, [1-9]\\d* segments sealed");
    }
}
