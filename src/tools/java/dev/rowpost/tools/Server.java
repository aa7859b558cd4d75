package dev.rowpost.tools;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A PostgreSQL on loopback that can be crashed and started again. It keeps the durable defaults, such as fsync. */
public final class Server implements AutoCloseable {
    private final Path bin;
    private final Path data;
    private final Path log;
    private final int port = Child.freePort();
    private final List<String> arguments = new ArrayList<>();
    private final AtomicInteger databases = new AtomicInteger();
    private volatile Child postmaster;
    private boolean closed;

    /** Takes the folder with {@code initdb}, and settings as {@code name=value}. */
    public Server(Scratch scratch, Path bin, String... settings) {
        if (!Files.isExecutable(bin.resolve("initdb"))) {
            throw new IllegalArgumentException(bin + " has no initdb; give the bin folder of a PostgreSQL server");
        }
        this.bin = bin;
        data = scratch.path("data");
        log = scratch.path("postgres.log");
        launch("initdb", List.of("--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C"))
                .succeed();
        Stream.concat(
                        Stream.of(
                                "port=" + port,
                                "listen_addresses=127.0.0.1",
                                "unix_socket_directories=",
                                "timezone=UTC"),
                        Stream.of(settings))
                .forEach(setting -> arguments.addAll(List.of("-c", setting)));
        postmaster = launch("postgres", arguments);
        scratch.closeLater(this);
        awaitReady();
    }

    /** The embedded PostgreSQL's programs. The library unpacks them only when it starts a server. */
    public static Path embedded() {
        try (EmbeddedPostgres postgres = EmbeddedPostgres.builder()
                        .setPGStartupWait(Duration.ofMinutes(1))
                        .start();
                Session session = new Session(postgres.getJdbcUrl("postgres", "postgres"))) {
            return Path.of(session.text("SELECT setting FROM pg_config WHERE name = 'BINDIR'"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public int port() {
        return port;
    }

    /** The database that is always there. */
    public Database postgres() {
        return new Database(port, "postgres");
    }

    public Database createDatabase() {
        return createDatabase("");
    }

    /** Takes options of {@code CREATE DATABASE}. */
    public Database createDatabase(String options) {
        Database database = new Database(port, "db" + databases.incrementAndGet());
        postgres().run("CREATE DATABASE " + database.name() + " " + options);
        return database;
    }

    /** The processor time that the server's living processes have used. */
    public Duration cpuTime() {
        return postmaster
                .process()
                .descendants()
                .flatMap(process -> process.info().totalCpuDuration().stream())
                .reduce(Duration.ZERO, Duration::plus);
    }

    /** An immediate stop, with no checkpoint. */
    public void crash() {
        postmaster.signal("QUIT");
        postmaster.process().onExit().join();
    }

    /** Starts the crashed server, and waits until it has recovered. */
    public void restart() {
        synchronized (this) {
            if (closed) {
                throw new IllegalStateException("The server is closed");
            }
            postmaster = launch("postgres", arguments);
        }
        awaitReady();
    }

    private void awaitReady() {
        Wait.until("PostgreSQL starts", () -> {
            postmaster.requireAlive();
            try {
                postgres().run("SELECT 1");
                return true;
            } catch (Session.Failure e) {
                return false;
            }
        });
    }

    private Child launch(String program, List<String> options) {
        List<String> command = new ArrayList<>();
        // PostgreSQL refuses to run as root. In a user namespace of its own it is nobody.
        if (System.getProperty("user.name").equals("root")) {
            command.addAll(List.of("unshare", "-U"));
        }
        command.addAll(List.of(bin.resolve(program).toString(), "-D", data.toString()));
        command.addAll(options);
        return new Child(command, log);
    }

    @Override
    public synchronized void close() {
        closed = true;
        crash();
    }
}
