package dev.rowpost.testing;

import static org.awaitility.Awaitility.await;

import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.tools.Child;
import dev.rowpost.tools.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.sql.DataSource;

/** A real PgBouncer in transaction mode, in front of one test database. It skips the test if it isn't installed. */
public final class PgBouncer implements AutoCloseable {
    private final Process process;
    private final String address;

    /** Takes a folder for its files, and how many server connections its clients share. */
    public PgBouncer(TestDatabase db, Path folder, int poolSize) throws IOException {
        String program = Programs.require("pgbouncer");
        TestServer server = TestServer.get();
        int port = Child.freePort();
        String settings = """
                [databases]
                %s = host=%s port=%d user=%s password=%s
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %d
                unix_socket_dir =
                auth_type = any
                pool_mode = transaction
                default_pool_size = %d
                """.formatted(
                        db.name(), server.host(), server.port(), server.owner(), TestServer.PASSWORD, port, poolSize);
        Path file = Files.writeString(
                folder.resolve("pgbouncer.ini"), settings + (Programs.runAsRoot() ? "user = nobody\n" : ""));
        process = new ProcessBuilder(program, file.toString())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("pgbouncer.log").toFile())
                .start();
        db.closeLater(this);
        address = "127.0.0.1:" + port + "/" + db.name();
        await().ignoreExceptions().untilAsserted(() -> session().close());
    }

    public String url() {
        return "postgresql://" + TestServer.get().owner() + "@" + address;
    }

    public DataSource dataSource() {
        return PostgresUrl.parse("PgBouncer's URL", url()).dataSource();
    }

    public Session session() {
        return new Session("jdbc:postgresql://" + address + "?prepareThreshold=0&user="
                + TestServer.get().owner());
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
