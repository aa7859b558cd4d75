package checks;

import static org.awaitility.Awaitility.await;

import dev.rowpost.Rowpost;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.awaitility.Awaitility;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** A database of its own on the one PostgreSQL that all tests share. */
public final class Database {
    private static final EmbeddedPostgres SERVER = start();
    private static final AtomicInteger NAMES = new AtomicInteger();
    private static Database template;

    static {
        // For every test that has a database. Awaitility's ten seconds are too few on a busy machine.
        Awaitility.setDefaultTimeout(Duration.ofMinutes(2));
    }

    private final String name = "db" + NAMES.incrementAndGet();
    private final DataSource source = new DriverManagerDataSource(url());

    private Database(String template) {
        new JdbcTemplate(SERVER.getPostgresDatabase()).execute("CREATE DATABASE " + name + " TEMPLATE " + template);
    }

    public static Database empty() {
        return new Database("template0");
    }

    /** With Rowpost's schema and the queue q. */
    static synchronized Database migrated() {
        if (template == null) {
            template = empty();
            Rowpost.migrate(template.source);
            template.run("SELECT rowpost.create_queue('q')");
        }
        return new Database(template.name);
    }

    public String url() {
        return "jdbc:postgresql://127.0.0.1:" + SERVER.getPort() + "/" + name + "?user=postgres";
    }

    public Database run(String sql) {
        new JdbcTemplate(source).execute(sql);
        return this;
    }

    /** The first column of each row. */
    public List<String> lines(String sql) {
        return new JdbcTemplate(source).query(sql, (row, number) -> row.getString(1));
    }

    public String text(String sql) {
        return lines(sql).get(0);
    }

    /** Runs this in a transaction that stays open, with its locks, until the result is closed. */
    Connection hold(String sql) throws Exception {
        Connection connection = source.getConnection();
        connection.setAutoCommit(false);
        connection.createStatement().execute(sql);
        return connection;
    }

    void awaitBlockedSession() {
        await().until(() -> !lines(
                        "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'")
                .isEmpty());
    }

    private static EmbeddedPostgres start() {
        try {
            return EmbeddedPostgres.builder()
                    .setPGStartupWait(Duration.ofMinutes(1))
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
