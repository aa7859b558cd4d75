package dev.rowpost.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Column;
import dev.rowpost.api.Row;
import dev.rowpost.verify.Mismatch.Verdict;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class MismatchTest {
    private final Mismatch mismatch = new Mismatch(List.of("7"), "100", 0);

    @Test
    void newVersionsWithTheSameValuesDoNotExcuseADifference() {
        assertThat(List.of(look("101", "a"), look("102", "a"), look("103", "a")))
                .containsExactly(Verdict.OPEN, Verdict.OPEN, Verdict.WRONG);
    }

    @Test
    void newValuesDo() {
        assertThat(List.of(look("101", "a"), look("102", "b"), look("103", "a")))
                .containsExactly(Verdict.OPEN, Verdict.OPEN, Verdict.CHANGING);
    }

    private Verdict look(String version, String value) {
        Row row = new TextRow(List.of(new Column("v", "text", "text", List.of())), List.of(value.getBytes(UTF_8)));
        return mismatch.differedAgain(new Source.State(row, version), null, Duration.ZERO);
    }
}
