package dev.rowpost.tools.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/**
 * Finds a program on the PATH, or where Debian puts servers. A test is skipped if the program is missing or of a version
 * that it can't use. With {@code ROWPOST_TEST_NO_SKIP} set, as in CI, it fails instead.
 */
public final class Installed {
    /** The oldest version of each program that the tests are known to pass with. */
    private static final Map<String, Version> OLDEST = Map.of(
            "bash", new Version(4, 0),
            "chromium", new Version(112, 0),
            "jq", new Version(1, 6),
            "nats-server", new Version(2, 9),
            "openssl", new Version(3, 0),
            "pgbouncer", new Version(1, 18),
            "psql", new Version(14, 0),
            "redis-server", new Version(7, 0));

    private static final Pattern NUMBER = Pattern.compile("(\\d+)(?:\\.(\\d+))?");

    /** The first two numbers of a version. */
    public record Version(int major, int minor) {
        public boolean isAtLeast(Version other) {
            return major != other.major ? major > other.major : minor >= other.minor;
        }
    }

    private Installed() {}

    public static String require(String name) {
        Version oldest = OLDEST.get(name);
        return oldest == null
                ? first(name, program -> true).orElseThrow(() -> missing(name + " is not installed"))
                : require(name, oldest.major() + "." + oldest.minor() + " or later", found -> found.isAtLeast(oldest));
    }

    /** Takes the first program of this name whose version fits. {@code wanted} says in words which versions do. */
    public static String require(String name, String wanted, Predicate<Version> fits) {
        return first(name, program -> version(program).filter(fits).isPresent())
                .orElseThrow(() -> missing(name + " " + wanted + " is not installed"));
    }

    /** The first folder that has all these programs of PostgreSQL, in a major version from {@code oldest} to {@code newest}. */
    public static Optional<Path> findPostgres(int oldest, int newest, String... programs) {
        Predicate<Version> fits = found -> found.major() >= oldest && found.major() <= newest;
        return folders()
                .filter(folder -> Stream.of(programs)
                        .allMatch(name ->
                                version(folder.resolve(name)).filter(fits).isPresent()))
                .findFirst();
    }

    public static Path requirePostgres(int oldest, int newest, String... programs) {
        return findPostgres(oldest, newest, programs)
                .orElseThrow(() -> missing("no folder of the PATH has %s of PostgreSQL %d to %d"
                        .formatted(String.join(", ", programs), oldest, newest)));
    }

    /** The exception to throw for want of an outside program. */
    public static RuntimeException missing(String reason) {
        return System.getenv("ROWPOST_TEST_NO_SKIP") == null
                ? new TestAbortedException(reason)
                : new IllegalStateException(reason);
    }

    private static Optional<String> first(String name, Predicate<Path> fits) {
        return folders()
                .map(folder -> folder.resolve(name))
                .filter(Files::isExecutable)
                .filter(fits)
                .findFirst()
                .map(Path::toString);
    }

    /** RabbitMQ's own folder comes first, because the scripts that Debian puts on the PATH switch to the system's node. */
    private static Stream<Path> folders() {
        String folders = String.join(File.pathSeparator, "/usr/lib/rabbitmq/bin", System.getenv("PATH"), "/usr/sbin");
        return Stream.of(folders.split(File.pathSeparator)).map(Path::of);
    }

    /** Empty if the program doesn't run, as when it is a wrapper for a package that isn't installed. */
    public static Optional<Version> version(Path program) {
        String argument = program.endsWith("openssl") ? "version" : "--version";
        try {
            Process process = new ProcessBuilder(List.of(program.toString(), argument))
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            process.getOutputStream().close();
            Matcher number = NUMBER.matcher(new String(process.getInputStream().readAllBytes(), UTF_8));
            if (process.onExit().join().exitValue() != 0 || !number.find()) {
                return Optional.empty();
            }
            String minor = number.group(2);
            return Optional.of(
                    new Version(Integer.parseInt(number.group(1)), minor == null ? 0 : Integer.parseInt(minor)));
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}
