package dev.rowpost.tools.peers;

import dev.rowpost.tools.Child;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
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

/** Runs a server in a temporary folder, which is its working directory and goes with this JVM. */
final class ChildProgram implements Host {
    private final List<String> command;
    private final Path home;
    private @Nullable Process process;

    /** Takes the files to put in the folder first, by name. */
    ChildProgram(List<String> command, Map<String, String> files) {
        this.command = command;
        try {
            home = Files.createTempDirectory("rowpost-server");
            for (Map.Entry<String, String> file : files.entrySet()) {
                Files.writeString(home.resolve(file.getKey()), file.getValue());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    /** Runs a peer's {@code Start.java} with these settings. */
    static ChildProgram jvm(String peer, Footprint footprint, Map<String, String> settings) {
        List<String> command = new ArrayList<>(List.of(Child.JAVA));
        command.addAll(footprint.flags());
        command.addAll(List.of("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", PeerClasspath.of(peer)));
        command.addAll(List.of(PeerClasspath.folder(peer).resolve("Start.java").toString(), "settings"));
        Properties properties = new Properties();
        properties.putAll(settings);
        StringWriter text = new StringWriter();
        try {
            properties.store(text, null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new ChildProgram(command, Map.of("settings", text.toString()));
    }

    Path home() {
        return home;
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
