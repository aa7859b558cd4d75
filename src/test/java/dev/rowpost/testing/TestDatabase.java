package dev.rowpost.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.rowpost.tools.Session;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;

/** A database of one test's own, used as its owner, who is no superuser. Hold it in an {@code @AutoClose} field. */
public final class TestDatabase implements AutoCloseable {
    private final TestServer server = TestServer.get();
    private final Deque<AutoCloseable> resources = new ConcurrentLinkedDeque<>();
    private final String name;
    private final Session session;

    private TestDatabase(String options) {
        name = server.createDatabase(options);
        session = session();
    }

    /** With Rowpost's schema installed. */
    public static TestDatabase migrated() {
        return new TestDatabase("TEMPLATE " + TestServer.get().template());
    }

    public static TestDatabase empty() {
        return empty("ENCODING 'UTF8'");
    }

    /** Takes options of {@code CREATE DATABASE}. */
    public static TestDatabase empty(String options) {
        return new TestDatabase("TEMPLATE template0 " + options);
    }

    public String name() {
        return name;
    }

    /** The {@code postgresql://} URL, as users give it. */
    public String url() {
        return url(server.owner());
    }

    public String url(String role) {
        return "postgresql://%s:%s@%s:%d/%s".formatted(role, TestServer.PASSWORD, server.host(), server.port(), name);
    }

    public DataSource dataSource() {
        return dataSource(server.owner());
    }

    public DataSource dataSource(String role) {
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setUrl(server.jdbcUrl(name, role));
        return source;
    }

    /** A pool as a worker has one. A new connection for each transaction would take most of a test's time. */
    public HikariDataSource pool() {
        return pool(server.owner());
    }

    public HikariDataSource pool(String role) {
        // Hikari otherwise hands out a connection unchecked for half a second, even if a test has ended it.
        System.setProperty("com.zaxxer.hikari.aliveBypassWindowMs", "-1");
        HikariDataSource pool = closeLater(new HikariDataSource());
        pool.setDataSource(dataSource(role));
        pool.setMinimumIdle(0);
        pool.setMaximumPoolSize(30);
        return pool;
    }

    /** A further connection, for scripting a race. */
    public Session session() {
        return session(server.owner());
    }

    public Session session(String role) {
        return closeLater(new Session(server.jdbcUrl(name, role)));
    }

    public Session superuser() {
        return closeLater(new Session(server.superuserUrl(name)));
    }

    /** Closes the resource before the database is dropped. */
    public <T extends AutoCloseable> T closeLater(T resource) {
        resources.push(resource);
        return resource;
    }

    public TestDatabase run(String sql, @Nullable Object... arguments) {
        session.run(sql, arguments);
        return this;
    }

    public List<String> lines(String sql, @Nullable Object... arguments) {
        return session.lines(sql, arguments);
    }

    public String text(String sql, @Nullable Object... arguments) {
        return session.text(sql, arguments);
    }

    public long number(String sql, @Nullable Object... arguments) {
        return session.number(sql, arguments);
    }

    /** The text of each row of {@code rowpost.problems}. */
    public List<String> problems() {
        return lines("SELECT problem FROM rowpost.problems");
    }

    /** Runs the fix of the one problem that has this text. */
    public void mend(String problem) {
        List<String> fixes =
                lines("SELECT fix FROM rowpost.problems WHERE fix_kind = 'sql' AND strpos(problem, ?) > 0", problem);
        assertThat(fixes).hasSize(1);
        run(fixes.get(0));
    }

    /** The server's major version. */
    public int version() {
        return (int) number("SHOW server_version_num") / 10_000;
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable resource : resources) {
            resource.close();
        }
        server.administer("DROP DATABASE " + name + " WITH (FORCE)");
    }
}
