package dev.rowpost.tools.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.tools.Tools;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class DemoTest {
    @Test
    void theTimestampJobMissesTheBatchAndTheDeleteAndRowpostNothing() {
        StringWriter screen = new StringWriter();

        int exit = Tools.commandLine().setOut(new PrintWriter(screen)).execute("demo");

        assertThat(exit).isZero();
        assertThat(screen.toString())
                .containsPattern("updated_at > :last +501 +500 +1 +0\\R")
                .containsPattern("Rowpost +0 +0 +0 +0\\R")
                .contains("{\"id\":700,\"name\":\"Teapot\",\"rating\":4.5}")
                .contains("999 of 999 rows have the new value");
        assertThat(screen.toString().lines()).hasSizeLessThan(25).allMatch(line -> line.length() <= 100);
    }
}
