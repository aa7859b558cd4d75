package dev.rowpost.tools.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;

/** The jars that {@code src/tools/peers/NAME/pom.xml} lists. Maven fetches them on first use. */
public final class PeerClasspath {
    private static final String GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath";

    private PeerClasspath() {}

    /** The peer's folder, which also holds the one Java file that starts it. */
    public static Path folder(String name) {
        return target().resolveSibling("src/tools/peers").resolve(name);
    }

    /**
     * Returns a value for {@code java -cp}.
     *
     * @throws UncheckedIOException if Maven is missing or can't fetch the jars
     */
    public static synchronized String of(String name) {
        Path pom = folder(name).resolve("pom.xml");
        Path cache = target().resolve("peers").resolve(name + ".classpath");
        try {
            if (!isFresh(cache, pom)) {
                resolve(pom, cache);
            }
            return Files.readString(cache).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    private static boolean isFresh(Path cache, Path pom) throws IOException {
        return Files.exists(cache)
                && Files.getLastModifiedTime(cache).compareTo(Files.getLastModifiedTime(pom)) >= 0
                && Arrays.stream(Files.readString(cache).strip().split(File.pathSeparator))
                        .allMatch(jar -> Files.exists(Path.of(jar)));
    }

    private static void resolve(Path pom, Path cache) throws IOException, InterruptedException {
        Path draft = Files.createTempFile(Files.createDirectories(cache.getParent()), "classpath", null);
        Process maven = new ProcessBuilder(
                        "mvn", "-B", "-ntp", "-q", "-f", pom.toString(), GOAL, "-Dmdep.outputFile=" + draft)
                .redirectErrorStream(true)
                .start();
        String output = new String(maven.getInputStream().readAllBytes(), UTF_8);
        if (maven.waitFor() != 0) {
            throw new IOException("Maven couldn't fetch the dependencies of " + pom + ":\n" + output);
        }
        Files.move(draft, cache, StandardCopyOption.ATOMIC_MOVE);
    }

    private static Path target() {
        try {
            return Path.of(PeerClasspath.class
                            .getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toURI())
                    .getParent();
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }
}
