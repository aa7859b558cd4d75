package dev.rowpost.testing;

import dev.rowpost.schema.Migrator;
import dev.rowpost.tools.Session;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;
import org.testcontainers.postgresql.PostgreSQLContainer;

/**
 * The one PostgreSQL that a test run shares: the server in {@code ROWPOST_TEST_URL} (a superuser's
 * {@code postgresql://} URL), a container with {@code -Pdocker}, or else an embedded one.
 */
public final class TestServer {
    /** The password of every role that tests make. */
    public static final String PASSWORD = "test-password";

    private static @Nullable TestServer instance;

    private final URI superuser;
    private final String prefix = "t" + UUID.randomUUID().toString().substring(0, 6) + "_";
    private final AtomicInteger names = new AtomicInteger();
    private final String owner;
    private final boolean isBefore15;
    private final Session administrator;
    private @Nullable String template;

    private TestServer(URI superuser) {
        this.superuser = superuser;
        administrator = new Session(superuserUrl(superuser.getPath().substring(1)));
        owner = createRole("owner");
        isBefore15 = administrator.number("SHOW server_version_num") < 150_000;
    }

    public static synchronized TestServer get() {
        if (instance == null) {
            instance = new TestServer(URI.create(start()));
        }
        return instance;
    }

    private static String start() {
        String url = System.getenv("ROWPOST_TEST_URL");
        if (url != null) {
            return url;
        }
        if (Boolean.getBoolean("rowpost.docker")) {
            PostgreSQLContainer container = new PostgreSQLContainer("postgres:18")
                    .withCommand("postgres -c fsync=off -c max_prepared_transactions=10 -c max_connections=300");
            container.start();
            return "postgresql://%s:%s@%s:%d/postgres"
                    .formatted(
                            container.getUsername(),
                            container.getPassword(),
                            container.getHost(),
                            container.getFirstMappedPort());
        }
        try {
            EmbeddedPostgres embedded = EmbeddedPostgres.builder()
                    .setPGStartupWait(Duration.ofMinutes(1))
                    .setServerConfig("max_prepared_transactions", "10")
                    .setServerConfig("full_page_writes", "off")
                    .start();
            return "postgresql://postgres:postgres@127.0.0.1:" + embedded.getPort() + "/postgres";
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String host() {
        return superuser.getHost();
    }

    public int port() {
        return superuser.getPort() < 0 ? 5432 : superuser.getPort();
    }

    /** The role that owns every test database. It is no superuser. */
    public String owner() {
        return owner;
    }

    /** Makes a role that can log in and has no other right. Returns its name. */
    public String createRole(String purpose) {
        String name = newName(purpose);
        administer("CREATE ROLE " + name + " LOGIN PASSWORD '" + PASSWORD + "'");
        return name;
    }

    public String jdbcUrl(String database, String role) {
        return jdbcUrl(database, role, PASSWORD);
    }

    private String jdbcUrl(String database, String role, String password) {
        return "jdbc:postgresql://%s:%d/%s?user=%s&password=%s".formatted(host(), port(), database, role, password);
    }

    public String superuserUrl(String database) {
        String[] user = superuser.getUserInfo().split(":", 2);
        return jdbcUrl(database, user[0], user.length > 1 ? user[1] : "");
    }

    String createDatabase(String options) {
        String name = newName("db");
        // From PostgreSQL 15 on, a new database goes through the WAL by default, which takes longer.
        administer("CREATE DATABASE " + name + " OWNER " + owner + " " + options
                + (isBefore15 ? "" : " STRATEGY file_copy"));
        if (isBefore15) {
            // There the schema belongs to the superuser.
            try (Session session = new Session(superuserUrl(name))) {
                session.run("ALTER SCHEMA public OWNER TO " + owner);
            }
        }
        return name;
    }

    /** A database that is migrated once, and then cloned. */
    synchronized String template() {
        if (template == null) {
            String name = createDatabase("TEMPLATE template0 ENCODING 'UTF8'");
            PGSimpleDataSource database = new PGSimpleDataSource();
            database.setUrl(jdbcUrl(name, owner));
            Migrator.migrate(database);
            template = name;
        }
        return template;
    }

    void administer(String sql) {
        administrator.run(sql);
    }

    private String newName(String purpose) {
        return prefix + purpose + names.incrementAndGet();
    }
}
