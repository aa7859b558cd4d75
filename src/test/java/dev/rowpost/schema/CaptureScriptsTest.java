package dev.rowpost.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CaptureScriptsTest {
    @AutoClose
    private final TestDatabase db = TestDatabase.migrated();

    @TempDir
    private Path folder;

    @Test
    void runOnceInOrderWithTheCallersSearchPath() throws IOException {
        write("V0__table.sql", "\uFEFFCREATE TABLE events (note text);\r\nINSERT INTO events VALUES ('${価格}');\r\n");
        write("V10__last.sql", "INSERT INTO events VALUES ('ten')");
        write("V2__path.sql", "INSERT INTO events VALUES (current_setting('search_path'))");
        write("R__again.sql", "INSERT INTO events VALUES ('repeatable')");
        write("README.md", "Not a script.");

        assertThat(apply()).containsExactly("V0__table.sql", "V2__path.sql", "V10__last.sql", "R__again.sql");
        assertThat(apply()).isEmpty();

        assertThat(db.lines("TABLE public.events")).containsExactly("${価格}", "\"$user\", public", "ten", "repeatable");
        assertThat(db.number("SELECT count(*) FROM rowpost.flyway_capture_history"))
                .isEqualTo(4);
        assertThat(db.text("SELECT to_regclass('public.flyway_schema_history')"))
                .isEmpty();
        assertThat(Migrator.migrate(db.dataSource())).isZero();
    }

    @Test
    void aFailingScriptIsNamedAndUndoneAndEarlierOnesStay() throws IOException {
        write("V1__good.sql", "CREATE TABLE good (id int);");
        write("V2__bad.sql", "CREATE TABLE half (id int);\n\nSELECT * FROM missing;");

        assertThatThrownBy(this::apply)
                .isInstanceOf(ConfigurationException.class)
                .hasMessageEndingWith(
                        "V2__bad.sql line 3: relation \"missing\" does not exist; fix the script and migrate again");
        assertThat(db.text("SELECT to_regclass('good'), to_regclass('half')")).isEqualTo("good|");

        write("V2__bad.sql", "CREATE TABLE half (id int);");
        assertThat(apply()).containsExactly("V2__bad.sql");
    }

    @Test
    void anEditedScriptIsRefused() throws IOException {
        write("V1__one.sql", "SELECT 1");
        apply();
        write("V1__one.sql", "SELECT 2");

        assertThatThrownBy(this::apply)
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("checksum mismatch", "version 1", "a new one")
                .hasMessageNotContaining("\n");
    }

    @Test
    void aMisnamedScriptIsNotPassedOver() throws IOException {
        write("V1_capture.sql", "SELECT 1");

        assertThatThrownBy(this::apply)
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("V1_capture.sql")
                .hasMessageNotContaining("\n");
    }

    @Test
    void aStatementThatCannotRunInATransactionIsExplained() throws IOException {
        db.run("CREATE TABLE t (id int)");
        write("V1__index.sql", "CREATE UNIQUE INDEX CONCURRENTLY ON t (id);");

        assertThatThrownBy(this::apply)
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("V1__index.sql", "cannot run inside a transaction block");
    }

    private void write(String name, String sql) throws IOException {
        Files.writeString(folder.resolve(name), sql);
    }

    private List<String> apply() {
        List<String> applied = new ArrayList<>();
        new Migrator(db.dataSource()).applyScripts(List.of(folder), applied::add);
        return applied;
    }
}
