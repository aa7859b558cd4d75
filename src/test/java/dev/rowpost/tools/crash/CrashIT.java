package dev.rowpost.tools.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.tools.Tools;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class CrashIT {
    @Test
    @Timeout(400)
    void thePromisesHoldThroughOneShortSeed() {
        StringWriter report = new StringWriter();

        int exit = Tools.commandLine()
                .setOut(new PrintWriter(report))
                .execute("crash-test", "--seed=1", "--duration=10s", "--rate=3000");

        assertThat(exit).as("%s", report).isZero();
        assertThat(report.toString())
                .contains(Fault.KILL.words(), Fault.CRASH_SOURCE.words(), Fault.CRASH_TARGET.words(), "PASSED");
    }
}
