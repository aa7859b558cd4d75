package dev.rowpost.verify;

import static dev.rowpost.verify.TestOptions.differences;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import dev.rowpost.verify.Difference.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compares columns whose copy has another type. The script has the types, the values and what counts as lost. */
class TypePairsTest {
    @AutoClose
    private static final TestDatabase DB = TestDatabase.empty();

    @BeforeAll
    static void copyEachValueIntoEachTypeThatAcceptsIt() throws IOException {
        DB.run(Files.readString(Path.of("src/test/resources/dev/rowpost/verify/type-pairs.sql")));
    }

    @Test
    void aValueIsEqualOnlyIfItsCopyHasLostNothing() throws Exception {
        assertThat(DB.lines("SELECT name FROM type WHERE name NOT IN (SELECT type FROM sample)"))
                .as("types that need a value in the script")
                .isEmpty();
        assertThat(DB.number("SELECT count(DISTINCT (source_type, copy_type)) FROM pair WHERE lost"))
                .isGreaterThan(500);

        Session session = DB.session();
        List<String> wrong = new ArrayList<>();
        for (String type : DB.lines("SELECT DISTINCT source_type FROM pair")) {
            DB.run("CALL create_tables(?)", type);
            Set<String> reported = new HashSet<>();
            Findings found = compare(100_000);
            assertThat(found.differences()).isEqualTo(found.count(Kind.DIFFERENT));
            found.examples(Kind.DIFFERENT).forEach(row -> reported.add(row.label()));
            for (List<String> row : session.rows("""
                    SELECT id, lost, kept, format('%s %L as %s %L', source_type, source_text, copy_type, copy_text)
                    FROM pair WHERE source_type = ?""", type)) {
                if (row.get(reported.contains(row.get(0)) ? 2 : 1).equals("t")) {
                    wrong.add((row.get(1).equals("t") ? "passed: " : "reported: ") + row.get(3));
                }
            }
        }
        assertThat(wrong).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            date | timestamp | 2026-01-01 | 2026-01-01 12:00:00
            real | float8    | 0.1        | 0.1000000001
            """)
    void aKeyThatTheSourcesTypeWouldRoundIsAnExtraRow(String from, String to, String key, String extra)
            throws Exception {
        DB.run("""
                DROP TABLE IF EXISTS original, copy;
                CREATE TABLE original (id %s PRIMARY KEY); INSERT INTO original VALUES ('%3$s');
                CREATE TABLE copy (id %2$s PRIMARY KEY); INSERT INTO copy VALUES ('%3$s'), ('%4$s')""".formatted(from, to, key, extra));
        assertThat(differences(compare(20))).containsExactly("EXTRA " + extra);
    }

    @Test
    void twoKeysThatTheCopyPadsToOneAreADifference() throws Exception {
        DB.run("""
                DROP TABLE IF EXISTS original, copy;
                CREATE TABLE original (id text PRIMARY KEY); INSERT INTO original VALUES ('a'), ('a ');
                CREATE TABLE copy (id char(2) PRIMARY KEY); INSERT INTO copy VALUES ('a')""");
        assertThat(differences(compare(20))).containsExactly("DIFFERENT a  [id]");
    }

    private static Findings compare(int examples) throws Exception {
        PostgresUrl url = PostgresUrl.parse("url", DB.url());
        VerifyOptions quiet = TestOptions.quiet(Duration.ZERO);
        return new TablePair(url, "original", url, "copy", List.of(), List.of())
                .compare(new VerifyOptions(Duration.ZERO, examples, quiet.progress()))
                .findings();
    }
}
