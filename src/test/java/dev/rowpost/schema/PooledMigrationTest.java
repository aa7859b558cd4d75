package dev.rowpost.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.testing.PgBouncer;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PooledMigrationTest {
    private static final String SESSION_STATE = """
            SELECT pg_backend_pid(), current_setting('search_path'), current_setting('role'),
                   current_setting('lock_timeout'), current_setting('transaction_isolation'),
                   (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()),
                   (SELECT count(*) FROM pg_prepared_statements)""";

    @AutoClose
    private final TestDatabase db = TestDatabase.empty();

    @Test
    void needsOneServerConnectionAndLeavesItAsItWas(@TempDir Path folder) throws IOException {
        db.run("ALTER DATABASE " + db.name() + " SET default_transaction_isolation = serializable");
        PgBouncer pooler = new PgBouncer(db, folder, 1);
        Session application = db.closeLater(pooler.session());
        String before = application.text(SESSION_STATE);
        Files.writeString(folder.resolve("V1__good.sql"), "CREATE TABLE t (id int); SET search_path = pg_catalog;");
        Files.writeString(folder.resolve("V2__bad.sql"), "SELECT 1 / 0");
        Migrator migrator = new Migrator(pooler.dataSource());
        List<String> applied = new ArrayList<>();

        assertThat(migrator.upgrade().after()).isEqualTo(SchemaVersion.CURRENT);
        assertThatThrownBy(() -> migrator.applyScripts(List.of(folder), applied::add))
                .hasMessageContaining("division by zero");

        assertThat(applied).containsExactly("V1__good.sql");
        assertThat(application.text(SESSION_STATE)).isEqualTo(before);
    }
}
