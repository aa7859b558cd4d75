package dev.rowpost.testing;

import dev.rowpost.tools.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The log of an application whose root logger prints every level. A logger's level is fixed, so this takes another JVM. */
public final class FullLog {
    private FullLog() {}

    /** Runs the class's main method, which must succeed, with the library's jar in place of its classes. */
    public static List<String> of(Class<?> main, String argument, Path folder) throws IOException {
        Path log = folder.resolve("log");
        List<String> command = List.of(
                Child.JAVA,
                "-XX:TieredStopAtLevel=1",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=trace",
                "-Dorg.slf4j.simpleLogger.log.org.flywaydb=info",
                "-cp",
                System.getProperty("java.class.path")
                        .replace(
                                Path.of("target/classes").toAbsolutePath().toString(),
                                libraryJar().toString()),
                main.getName(),
                argument);
        try (Child child = new Child(command, log)) {
            child.succeed();
        }
        return Files.readAllLines(log);
    }

    private static Path libraryJar() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("target"))) {
            return files.filter(file -> file.getFileName().toString().matches("rowpost-[0-9.]+\\.jar"))
                    .max(Comparator.comparingLong(file -> file.toFile().lastModified()))
                    .orElseThrow();
        }
    }
}
