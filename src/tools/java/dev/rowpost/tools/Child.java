package dev.rowpost.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A child process whose output goes to a log file. Closing kills it. */
public final class Child implements AutoCloseable {
    /** The launcher of the JVM that runs the tools. */
    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private final Process process;
    private final Path log;

    public Child(List<String> command, Path log) {
        this.log = log;
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        // It would outrank the configuration file, and send a worker to the user's own database.
        builder.environment().remove("ROWPOST_URL");
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A loopback port for a child to listen on. */
    public static int freePort() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Process process() {
        return process;
    }

    /** Waits for the end, which must be exit 0. */
    public void succeed() {
        int exit = process.onExit().orTimeout(1, TimeUnit.HOURS).join().exitValue();
        if (exit != 0) {
            throw failure();
        }
    }

    public void requireAlive() {
        if (!process.isAlive()) {
            throw failure();
        }
    }

    /** Sends SIGTERM, and waits for exit 0. */
    public void stop() {
        process.destroy();
        succeed();
    }

    /** Takes a name such as {@code STOP}. */
    public void signal(String name) {
        if (process.isAlive()) {
            new Child(List.of("sh", "-c", "kill -" + name + " " + process.pid()), log).succeed();
        }
    }

    private IllegalStateException failure() {
        try {
            String output = new String(Files.readAllBytes(log), UTF_8);
            return new IllegalStateException("A process ended with exit %d. The end of %s:%n%s"
                    .formatted(
                            process.exitValue(),
                            log.getFileName(),
                            output.substring(Math.max(0, output.length() - 3000))));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
