package dev.rowpost.tools.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LabTest {
    @AutoClose
    static final Lab LAB = new Lab();

    @Test
    void theManualHasTheTableThatTheLabPrints() throws IOException {
        List<String> rows = Method.ALL.stream().map(LAB::row).toList();

        assertThat(Files.readString(Path.of("docs/lab.md"))).contains(Lab.heading() + "\n" + String.join("\n", rows));
        // Whatever the manual says: all but these two end with a wrong copy somewhere.
        assertThat(rows)
                .filteredOn(row -> !row.matches(".* [LSD]\\d.*"))
                .extracting(row -> row.substring(0, row.indexOf(' ')))
                .containsExactly("logical", "rowpost");
    }

    @Test
    void explainsALossStepByStep() {
        assertThat(String.join("\n", LAB.explain(Method.ALL.get(0), Hazard.ALL.get(0))))
                .containsSubsequence(
                        "A    BEGIN",
                        "B    INSERT",
                        "WHERE updated_at > '20",
                        "A    COMMIT",
                        "copies nothing",
                        "Rows lost: 4.");
    }

    @Test
    void evenTheLatestClockIsAheadOfTheCommit() {
        Lab.Gaps gaps = LAB.gaps();

        assertThat(gaps.clock()).isGreaterThanOrEqualTo(100);
        assertThat(gaps.statement()).isGreaterThan(gaps.clock());
        assertThat(gaps.now()).isGreaterThan(gaps.statement());
    }
}
