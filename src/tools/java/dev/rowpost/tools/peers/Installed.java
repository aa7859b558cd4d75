package dev.rowpost.tools.peers;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** Finds a program on the PATH, or where Debian puts servers. */
public final class Installed {
    private Installed() {}

    /** RabbitMQ's own folder comes first, because the scripts that Debian puts on the PATH switch to the system's node. */
    private static Optional<String> find(String name) {
        String folders = String.join(File.pathSeparator, "/usr/lib/rabbitmq/bin", System.getenv("PATH"), "/usr/sbin");
        return Stream.of(folders.split(File.pathSeparator))
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable)
                .findFirst()
                .map(Path::toString);
    }

    /** In a test, the exception for a missing program skips the test. */
    public static String require(String name) {
        return find(name).orElseGet(() -> Assumptions.abort(name + " is not installed"));
    }
}
