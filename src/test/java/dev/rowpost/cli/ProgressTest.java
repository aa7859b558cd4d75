package dev.rowpost.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class ProgressTest {
    @Test
    void aShortComparisonLogsOneLine() {
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        PrintStream stream = new PrintStream(log, true, UTF_8);

        try (Progress progress = Progress.startComparison(new Terminal(stream, stream, false), "Reading t")) {
            progress.update(1000, 5000);
            progress.update(5000, 5000);
        }

        assertThat(log.toString(UTF_8).lines()).containsExactly("Reading t: 5,000 rows");
    }
}
