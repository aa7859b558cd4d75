package dev.rowpost.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** A child process whose output goes to a log file. Closing kills it. */
public final class Child implements AutoCloseable {
    /** The launcher of the JVM that runs the tools. */
    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private static final int FIRST_PORT = 10_000;
    private static final int PORTS = 20_000;
    private static final AtomicInteger NEXT_PORT =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(PORTS));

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

    /**
     * A loopback port for a child to listen on. It is below the range that the system gives to outgoing connections, one
     * of which could otherwise take it while the child starts or restarts.
     */
    public static int freePort() {
        for (int tries = 0; tries < PORTS; tries++) {
            int port = FIRST_PORT + NEXT_PORT.getAndIncrement() % PORTS;
            try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException e) {
                // It is in use.
            }
        }
        throw new IllegalStateException("No loopback port is free");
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
