package dev.rowpost.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.monitor.Endpoint;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.tools.Child;
import dev.rowpost.tools.Scratch;
import dev.rowpost.tools.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only a process shows: the jar copied elsewhere, its streams, its environment and its signals. */
class JarIT {
    /** -Drowpost.java=PATH tries another release of Java. */
    private static final String JAVA = System.getProperty("rowpost.java", Child.JAVA);

    @AutoClose
    private final Shop shop = new Shop();

    @TempDir
    private Path folder;

    @BeforeEach
    void install() throws IOException {
        Files.copy(Path.of("target/rowpost.jar"), folder.resolve("rowpost.jar"));
    }

    @Test
    void doesTheMainJobWithEventsOnStdoutAndNothingButItsLogOnStderr() throws Exception {
        TestDatabase source = shop.db.closeLater(TestDatabase.empty());
        TestDatabase copy = shop.db.closeLater(TestDatabase.empty());
        Files.writeString(Files.createDirectory(folder.resolve("sql")).resolve("V1__capture.sql"), """
                CREATE TABLE t (id int PRIMARY KEY, name text);
                SELECT rowpost.create_queue(q), rowpost.capture(q, 't') FROM unnest('{copy,audit}'::text[]) q;
                INSERT INTO t VALUES (1, '価格 🙂');""");
        Files.writeString(folder.resolve("rowpost.yaml"), """
                http: {listen: "127.0.0.1:0"}
                queues:
                  copy: {sink: {type: postgres, url: "${COPY_URL}", create_tables: true}}
                  audit: {sink: {type: file, path: "-"}}
                """);
        Map<String, String> environment = Map.of("ROWPOST_URL", source.url(), "COPY_URL", copy.url(), "LC_ALL", "C");

        assertThat(run(Exit.OK, Map.of(), "--version")).matches("rowpost \\d+\\.\\d+\\.\\d+\\S* \\(schema.*\\R");
        run(Exit.OK, environment, "migrate", "--locations", "sql");
        assertThat(stderr()).isEmpty();
        String events = run(Exit.OK, environment, "run", "--until-idle");

        assertThat(events).hasLineCount(1).contains("価格 🙂");
        assertThat(stderr().lines()).isNotEmpty().allMatch(line -> line.matches("\\d{4}-\\S+ INFO .*"));
        assertThat(copy.lines("TABLE t")).containsExactly("1|価格 🙂");
    }

    @Test
    void hasNothingOfSpring() throws IOException {
        try (java.util.jar.JarFile jar = new java.util.jar.JarFile("target/rowpost.jar")) {
            assertThat(jar.stream().map(entry -> entry.getName()))
                    .noneMatch(name -> name.matches("(org/springframework|dev/rowpost/spring|META-INF/spring).*"));
        }
    }

    @Test
    void sighupReloads() throws Exception {
        Process worker = start(Map.of(), shop.insert(1, 1).withConfig("run"));
        await().until(() -> shop.statuses().equals(List.of("processed|1")));

        assertThat(new ProcessBuilder("sh", "-c", "kill -HUP " + worker.pid())
                        .start()
                        .waitFor())
                .isZero();

        await().until(() -> stderr().contains("Reloaded the configuration: nothing has changed"));
        shop.insert(2, 2);
        await().until(() -> shop.statuses().equals(List.of("processed|2")));
        worker.destroy();
        assertThat(exitCode(worker)).as(stderr()).isZero();
    }

    @Test
    void sigtermFinishesTheRequestInHandAndExitsZero() throws Exception {
        int port = Child.freePort();
        Endpoint http = new Endpoint("http://127.0.0.1:" + port);
        Receiver receiver = shop.db.closeLater(new Receiver());
        CompletableFuture<Integer> reply = new CompletableFuture<>();
        shop.db.closeLater(() -> reply.complete(500));
        receiver.answer(body -> reply.join());
        shop.configure("http: {listen: '127.0.0.1:" + port + "'}\nqueues: {q: {sink: " + receiver.sink() + "}}");
        Process worker = start(Map.of(), shop.insert(1, 1).withConfig("run"));
        await().until(() -> receiver.bodies.size() == 1);
        assertThat(http.body("/")).contains("<title>Rowpost</title>");
        assertThat(http.metrics()).containsKey("rowpost_source_up");

        await().until(() -> shop.statuses().equals(List.of("leased|1")));
        worker.destroy();
        await().until(() -> http.status("/health/ready") == 503);
        assertThat(worker.isAlive()).isTrue();
        reply.complete(204);

        assertThat(exitCode(worker)).as(stderr()).isZero();
        assertThat(shop.statuses()).containsExactly("processed|1");
        assertThat(receiver.bodies).hasSize(1);
        assertThat(stderr())
                .contains("Delivering q from postgresql://", "Stopping")
                .doesNotContain(TestServer.PASSWORD);
    }

    @Test
    void aPasswordComesFromTheEnvironmentOrPgpassAndIsNeverPrinted() throws Exception {
        Path rules = Files.writeString(folder.resolve("pg_hba.conf"), """
                host all postgres 127.0.0.1/32 trust
                host all all 127.0.0.1/32 scram-sha-256
                """);
        Server server =
                new Server(shop.db.closeLater(new Scratch()), Server.embedded(), "hba_file=" + rules, "fsync=off");
        server.postgres().run("CREATE ROLE ann LOGIN PASSWORD 'hunter2'").run("CREATE DATABASE shop OWNER ann");
        String url = "postgresql://ann@127.0.0.1:" + server.port() + "/shop";

        run(Exit.MISTAKE, Map.of(), "status", "--url", url);
        assertThat(stderr()).hasLineCount(1).contains("wants a password", "PGPASSWORD");
        run(Exit.MISTAKE, Map.of("PGPASSWORD", "hunter3"), shop.withConfig("run", "--url", url));
        assertThat(stderr()).contains("password authentication failed").doesNotContain("hunter3", "\tat ");

        run(Exit.OK, Map.of("PGPASSWORD", "hunter2"), "migrate", "--url", url);
        Files.writeString(folder.resolve(".pgpass"), "127.0.0.1:*:shop:ann:hunter2\n");
        run(Exit.OK, Map.of(), "status", "--url", url);
    }

    /** Returns stdout. */
    private String run(int expected, Map<String, String> environment, String... arguments) throws IOException {
        assertThat(exitCode(start(environment, arguments))).as(stderr()).isEqualTo(expected);
        return Files.readString(folder.resolve("stdout"));
    }

    /** Under nohup a child would inherit an ignored SIGHUP. Only GNU's env can undo that. */
    private static List<String> withDefaultSignals() throws IOException {
        List<String> env = List.of("env", "--default-signal=HUP");
        Process probe = new ProcessBuilder(env)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        return probe.onExit().join().exitValue() == 0 ? env : List.of();
    }

    private Process start(Map<String, String> environment, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(withDefaultSignals());
        command.addAll(List.of(JAVA, "-XX:TieredStopAtLevel=1", "-Duser.home=" + folder, "-jar", "rowpost.jar"));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectOutput(folder.resolve("stdout").toFile())
                .redirectError(folder.resolve("stderr").toFile());
        builder.environment().clear();
        builder.environment().putAll(environment);
        Process process = builder.start();
        shop.db.closeLater(() -> process.destroyForcibly().waitFor());
        return process;
    }

    private static int exitCode(Process process) {
        return process.onExit().orTimeout(1, TimeUnit.MINUTES).join().exitValue();
    }

    private String stderr() throws IOException {
        return Files.readString(folder.resolve("stderr"));
    }
}
