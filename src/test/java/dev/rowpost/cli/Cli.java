package dev.rowpost.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.testing.TestServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** One command, run in this JVM with its own environment and streams. */
final class Cli {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final PipedInputStream input = new PipedInputStream();
    private final Shutdown shutdown = new Shutdown();
    private final CompletableFuture<Integer> exitCode;

    private Cli(Map<String, String> environment, String... arguments) {
        Terminal terminal = new Terminal(new PrintStream(out, true, UTF_8), new PrintStream(err, true, UTF_8), false);
        exitCode = CompletableFuture.supplyAsync(
                () -> Main.execute(new Context(environment, terminal, shutdown, input), arguments),
                task -> new Thread(task, "command").start());
    }

    /** Returns once the command has ended. */
    static Cli run(String... arguments) {
        return run(Map.of(), arguments);
    }

    static Cli run(Map<String, String> environment, String... arguments) {
        Cli cli = new Cli(environment, arguments);
        cli.exitCode();
        return cli;
    }

    /** Returns while the command runs. */
    static Cli start(String... arguments) {
        return new Cli(Map.of(), arguments);
    }

    static Cli start(Map<String, String> environment, String... arguments) {
        return new Cli(environment, arguments);
    }

    /** Does what SIGTERM does, and returns the exit code. */
    int stop() {
        await().until(() -> exitCode.isDone() || shutdown.request());
        return exitCode();
    }

    /** Does what SIGHUP does. */
    void hangUp() {
        shutdown.hangUp();
    }

    /** Sends one line to its standard input. */
    Cli pressEnter() {
        try (PipedOutputStream keyboard = new PipedOutputStream(input)) {
            keyboard.write('\n');
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    boolean isRunning() {
        return !exitCode.isDone();
    }

    /** Asserts exit 0. */
    Cli succeeded() {
        return exited(Exit.OK);
    }

    Cli exited(int code) {
        assertThat(exitCode()).as(() -> out() + err()).isEqualTo(code);
        return this;
    }

    /** Asserts this exit code, no result, and one line on stderr, which it returns. */
    String complaint(int code) {
        assertThat(exited(code).out()).isEmpty();
        assertThat(err()).startsWith("rowpost: ").hasLineCount(1).doesNotContain("Exception", TestServer.PASSWORD);
        return err().strip();
    }

    /** Waits for it. */
    int exitCode() {
        return exitCode.orTimeout(100, TimeUnit.SECONDS).join();
    }

    String out() {
        return out.toString(UTF_8);
    }

    String err() {
        return err.toString(UTF_8);
    }

    JsonNode json() {
        return JsonMapper.shared().readTree(out());
    }
}
