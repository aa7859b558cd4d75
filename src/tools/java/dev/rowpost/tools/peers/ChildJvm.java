package dev.rowpost.tools.peers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/** Runs a peer's {@code Start.java} in a temporary folder, which is its working directory and goes with this JVM. */
final class ChildJvm implements Host {
    private final List<String> command = new ArrayList<>();
    private final Path home;
    private @Nullable Process process;

    ChildJvm(String peer, Footprint footprint, Map<String, String> settings) {
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(footprint.flags());
        command.addAll(List.of("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", PeerClasspath.of(peer)));
        command.addAll(List.of(PeerClasspath.folder(peer).resolve("Start.java").toString(), "settings"));
        Properties properties = new Properties();
        properties.putAll(settings);
        try {
            home = Files.createTempDirectory("rowpost-" + peer);
            try (Writer file = Files.newBufferedWriter(home.resolve("settings"))) {
                properties.store(file, null);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    @Override
    public synchronized void start() {
        if (isRunning()) {
            return;
        }
        try {
            process = new ProcessBuilder(command)
                    .directory(home.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(Redirect.appendTo(home.resolve("log").toFile()))
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public synchronized void kill() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    @Override
    public synchronized void freeze(boolean frozen) {
        try {
            // The shell's own kill, as the program may not be installed.
            new ProcessBuilder(
                            "sh",
                            "-c",
                            (frozen ? "kill -STOP " : "kill -CONT ")
                                    + Objects.requireNonNull(process).pid())
                    .start()
                    .onExit()
                    .join();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public synchronized boolean isRunning() {
        return process != null && process.isAlive();
    }

    @Override
    public String log() {
        try {
            return Files.readString(home.resolve("log"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        kill();
        FileUtils.deleteQuietly(home.toFile());
    }
}
