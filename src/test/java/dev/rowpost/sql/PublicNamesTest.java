package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The public SQL names are those in {@code docs/sql.md}, and no others. A released name can't be removed again. */
class PublicNamesTest {
    private static final String PUBLIC_FUNCTIONS =
            "FROM pg_proc WHERE pronamespace = 'rowpost'::regnamespace AND proname !~ '^_'";
    private static final String PUBLIC_RELATIONS =
            "FROM pg_class WHERE relnamespace = 'rowpost'::regnamespace AND relname !~ '^(_|flyway_)'";

    @AutoClose
    private static final TestDatabase DB = TestDatabase.migrated().run("SELECT rowpost.create_queue('q')");

    /** The rows of the table under this heading of the manual. */
    private static List<String> rowsUnder(String heading) throws IOException {
        return Files.readString(Path.of("docs/sql.md"))
                .lines()
                .dropWhile(line -> !line.equals("## " + heading))
                .dropWhile(line -> !line.startsWith("| `"))
                .takeWhile(line -> line.startsWith("|"))
                .toList();
    }

    @Test
    void functionsAndTheirParameters() throws IOException {
        Pattern call = Pattern.compile("`(\\w+\\([^`]*\\))`");
        List<String> documented = rowsUnder("Functions").stream()
                .flatMap(row ->
                        call.matcher(row.substring(0, row.indexOf(" | "))).results())
                .map(match -> match.group(1).replaceAll(" => [^,)]+", ""))
                .toList();

        assertThat(DB.lines("SELECT format('%s(%s)', proname, array_to_string(proargnames[:pronargs], ', ')) "
                        + PUBLIC_FUNCTIONS))
                .containsExactlyInAnyOrderElementsOf(documented);
    }

    @Test
    void theColumnsThatFunctionsReturn() throws IOException {
        List<String> documented = rowsUnder("Functions");

        assertThat(DB.session()
                        .rows("SELECT proname, array_to_string(proargnames[pronargs + 1:], ', ') " + PUBLIC_FUNCTIONS
                                + " AND proargmodes IS NOT NULL"))
                .isNotEmpty()
                .allSatisfy(function -> assertThat(documented)
                        .anyMatch(row -> row.startsWith("| `" + function.get(0) + "(")
                                && row.contains("`" + function.get(1) + "`")));
    }

    @Test
    void viewsAndTheirColumns() throws IOException {
        assertThat(DB.lines("""
        SELECT format('| `%s` | `%s` |', relname,
            (SELECT string_agg(attname, ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = oid AND attnum > 0))
        """ + PUBLIC_RELATIONS)).containsExactlyInAnyOrderElementsOf(rowsUnder("Views"));
    }

    @Test
    void anAccessLevelHasEachButThoseThatGiveAccess() {
        assertThat(DB.lines("SELECT proname " + PUBLIC_FUNCTIONS + " UNION SELECT relname " + PUBLIC_RELATIONS
                        + " EXCEPT SELECT substring(object, '(\\w+)(?:\\(|$)') FROM rowpost._privileges()"))
                .containsExactlyInAnyOrder("grant_access", "revoke_access");
    }
}
