package dev.rowpost.tools;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Runs {@code java -jar rowpost.jar} as a user does. */
public final class Jar {
    private final Path jar;
    private final Scratch scratch;
    private final List<String> jvmFlags;

    /** This checkout's jar. */
    public Jar(Scratch scratch, List<String> jvmFlags) {
        this(Path.of(System.getProperty("rowpost.jar", "target/rowpost.jar")), scratch, jvmFlags);
    }

    public Jar(Path jar, Scratch scratch, List<String> jvmFlags) {
        if (!Files.exists(jar)) {
            throw new IllegalArgumentException(jar + " is missing; build it with mvn package");
        }
        this.jar = jar;
        this.scratch = scratch;
        this.jvmFlags = List.copyOf(jvmFlags);
    }

    public Path path() {
        return jar;
    }

    /** The same jar, with one more flag for its JVM. */
    public Jar withFlag(String jvmFlag) {
        List<String> flags = new ArrayList<>(jvmFlags);
        flags.add(jvmFlag);
        return new Jar(jar, scratch, flags);
    }

    /** Writes a configuration file: the source, and then this YAML. */
    public Path config(Database source, String yaml) {
        try {
            return Files.writeString(scratch.path("rowpost.yaml"), "source: {url: '" + source.url() + "'}\n" + yaml);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts a command. Its output is appended to a log beside the configuration. */
    public Child start(Path config, String... arguments) {
        List<String> command = new ArrayList<>(List.of(Child.JAVA));
        command.addAll(jvmFlags);
        command.addAll(List.of("-jar", jar.toString()));
        command.addAll(List.of(arguments));
        command.addAll(List.of("--config", config.toString()));
        return scratch.launch(command, Path.of(config + ".log"));
    }

    /** Runs a command to its end, which must be exit 0, and returns the seconds that it took. */
    public double time(Path config, String... arguments) {
        return time(child -> {}, config, arguments);
    }

    /** The same, and hands the process to {@code started} as soon as it runs. */
    public double time(Consumer<Child> started, Path config, String... arguments) {
        long start = System.nanoTime();
        Child child = start(config, arguments);
        started.accept(child);
        child.succeed();
        return (System.nanoTime() - start) / 1e9;
    }

    /** Starts a worker with this YAML, and waits until it is ready. */
    public Child startWorker(Database source, int httpPort, String yaml) {
        Child worker = start(config(source, "http: {listen: '127.0.0.1:" + httpPort + "'}\n" + yaml), "run");
        Wait.until("the worker is ready", () -> {
            worker.requireAlive();
            return answers(httpPort, "/health/ready");
        });
        return worker;
    }

    /** Whether a worker on loopback answers this path with 200. It reads the whole answer. */
    public static boolean answers(int httpPort, String path) {
        try {
            HttpURLConnection http = (HttpURLConnection)
                    URI.create("http://127.0.0.1:" + httpPort + path).toURL().openConnection(Proxy.NO_PROXY);
            http.setReadTimeout(60_000);
            try (var body = http.getInputStream()) {
                body.readAllBytes();
            }
            return http.getResponseCode() == 200;
        } catch (IOException e) {
            return false;
        }
    }
}
