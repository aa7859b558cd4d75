package dev.rowpost.testing;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Finds the outside programs that some tests need. */
public final class Programs {
    private Programs() {}

    /** Looks on the PATH, and where Debian puts servers. Skips the calling test if the program isn't installed. */
    public static String require(String name) {
        return Stream.of((System.getenv("PATH") + File.pathSeparator + "/usr/sbin").split(File.pathSeparator))
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable)
                .findFirst()
                .map(Path::toString)
                .orElseGet(() -> abort(name + " is not installed"));
    }

    public static boolean runAsRoot() {
        return System.getProperty("user.name").equals("root");
    }
}
