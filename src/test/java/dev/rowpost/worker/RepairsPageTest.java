package dev.rowpost.worker;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the statements of {@code docs/repairs.md}, on the scene's queue and table. */
class RepairsPageTest {
    private static final Pattern SQL_BLOCK = Pattern.compile("```sql\n(.*?)```", Pattern.DOTALL);

    @AutoClose
    private final CopyScene scene = new CopyScene();

    @Test
    void aNewColumnIsRepairedAndThenVerified() throws IOException {
        scene.migrate(statement("ADD COLUMN"));
        scene.settle();

        scene.assertEqual("t");
        assertThat(scene.source.lines(statement("FROM rowpost.repairs")))
                .containsExactly("public.t|column code was added with a default|done|1|3000");
        assertThat(scene.source.text(statement("verified_at"))).matches("public\\.t\\|\\d{4}-.*\\|0");
    }

    @ParameterizedTest
    @CsvSource({"confirm_repair, 1000, 0", "cancel_repair, 3000, 1", "keep_extra, 3000, 0"})
    void eachStatementEndsAWaitingRepair(String word, int rowsLeft, int reports) throws IOException {
        scene.migrate("DROP TABLE t1, t2");
        scene.settle();
        scene.migrate(statement(word));
        scene.settle();

        assertThat(scene.copiedRows()).isEqualTo(rowsLeft);
        assertThat(scene.problems()).hasSize(reports).allMatch(problem -> problem.contains("2000 extra row(s)"));
    }

    private static String statement(String word) throws IOException {
        return SQL_BLOCK
                .matcher(Files.readString(Path.of("docs/repairs.md")))
                .results()
                .map(block -> block.group(1))
                .filter(block -> block.contains(word))
                .findFirst()
                .orElseThrow()
                .replace("replica", "q")
                .replaceAll("products|orders", "t");
    }
}
