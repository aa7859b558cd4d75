package dev.rowpost;

import static org.assertj.core.api.Assertions.as;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.sink.Receiver;
import dev.rowpost.testing.FullLog;
import dev.rowpost.testing.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs a worker in another JVM, whose root logger prints every level. */
class LibraryLogIT {
    @AutoClose
    private final TestDatabase db = TestDatabase.migrated();

    @Test
    void noRowIsLogged(@TempDir Path folder) throws Exception {
        db.run("""
                CREATE TABLE items (name text PRIMARY KEY);
                CREATE TABLE copy (name text PRIMARY KEY CHECK (name NOT LIKE '%refused'));
                INSERT INTO items VALUES ('hush old');
                SELECT rowpost.create_queue('q'), rowpost.capture('q', 'items');
                SELECT rowpost.create_queue('hooks'), rowpost.capture('hooks', 'items');
                SELECT rowpost.backfill('q'), rowpost.backfill('hooks');
                INSERT INTO items VALUES ('hush new'), ('hush refused')""");
        List<String> log = FullLog.of(LibraryLogIT.class, db.url(), folder);

        assertThat(db.lines("TABLE copy")).containsExactlyInAnyOrder("hush old", "hush new");
        assertThat(log).filteredOn(line -> line.contains("hush")).isEmpty();
    }

    @Test
    void anInstallationLogsOneLineAndLeavesTheApplicationsLibrariesAlone(@TempDir Path folder) throws Exception {
        try (TestDatabase empty = TestDatabase.empty()) {
            List<String> log = FullLog.of(Application.class, empty.url(), folder);

            assertThat(log)
                    .filteredOn(line -> line.contains("dev.rowpost.shaded"))
                    .isEmpty();
            assertThat(log)
                    .filteredOn(line -> line.contains(" INFO dev.rowpost"))
                    .singleElement(as(STRING))
                    .contains("Schema rowpost is at version");
            assertThat(log)
                    .anyMatch(line -> line.contains(" INFO org.flywaydb"))
                    .anyMatch(line -> line.contains("Thank you for using jOOQ"));
        }
    }

    /** Starts Rowpost, and then uses a Flyway and a jOOQ of its own. */
    static final class Application {
        public static void main(String[] url) throws Exception {
            DataSource source = PostgresUrl.parse("url", url[0]).dataSource();
            Rowpost.migrate(source);
            try (Connection connection = source.getConnection();
                    Statement statement = connection.createStatement()) {
                statement.execute("SELECT rowpost.create_queue('q'); SELECT rowpost.emit('q', 'type', 'key', '1')");
            }
            try (Rowpost worker =
                    Rowpost.builder(source).handle("q", event -> {}).start()) {
                worker.awaitIdle(Duration.ZERO);
            }
            Flyway.configure().dataSource(source).load().info();
            DSL.using(source, SQLDialect.POSTGRES).selectOne().fetch();
        }
    }

    public static void main(String[] url) throws Exception {
        try (Receiver receiver = refusingOne();
                Rowpost worker = Rowpost.builder(
                                PostgresUrl.parse("url", url[0]).dataSource())
                        .sink("q", "postgres", Map.of("url", url[0], "tables", Map.of("public.items", "public.copy")))
                        .sink("hooks", "webhook", Map.of("url", receiver.url()))
                        .start()) {
            worker.awaitIdle(Duration.ZERO);
        }
    }

    private static Receiver refusingOne() throws Exception {
        Receiver receiver = Receiver.start();
        receiver.answer(request ->
                request.body().contains("refused") ? Receiver.Reply.of(400, request.body()) : Receiver.Reply.OK);
        return receiver;
    }
}
