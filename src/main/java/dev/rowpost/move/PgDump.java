package dev.rowpost.move;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.postgres.Quote;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The programs {@code pg_dump} and {@code pg_restore} of one folder. Only {@code pg_dump} connects, and its login is in its
 * environment. The archive may have the passwords of user mappings, so it stays in memory.
 *
 * @param version their major version
 */
record PgDump(Path folder, int version) {
    private static final Pattern VERSION = Pattern.compile("\\(PostgreSQL\\) (\\d+)");

    /** A program has failed. The message has what it printed. */
    static final class FailedException extends IllegalStateException {
        private static final long serialVersionUID = 1L;

        FailedException(String message) {
            super(message);
        }
    }

    /** The first on the PATH that can dump this major version, or else the newest. */
    static Optional<PgDump> find(Map<String, String> environment, int serverVersion) throws InterruptedException {
        String path = environment.getOrDefault("PATH", Objects.requireNonNullElse(System.getenv("PATH"), ""));
        List<PgDump> tooOld = new ArrayList<>();
        for (String entry : path.split(File.pathSeparator, -1)) {
            Path folder = Path.of(entry);
            if (!entry.isEmpty() && Stream.of("pg_dump", "pg_restore").allMatch(name -> exists(folder, name))) {
                try {
                    Matcher number = VERSION.matcher(new String(
                            new PgDump(folder, 0).run("pg_dump", List.of("--version"), Map.of(), new byte[0]), UTF_8));
                    PgDump found = new PgDump(folder, number.find() ? Integer.parseInt(number.group(1)) : 0);
                    if (found.version() >= serverVersion) {
                        return Optional.of(found);
                    }
                    tooOld.add(found);
                } catch (FailedException e) {
                    // Debian has such a wrapper even if no version of the program is installed.
                }
            }
        }
        return tooOld.stream().max(Comparator.comparingInt(PgDump::version));
    }

    private static boolean exists(Path folder, String name) {
        return Files.isExecutable(folder.resolve(name)) || Files.isExecutable(folder.resolve(name + ".exe"));
    }

    /** The schema of the source, without Rowpost's own two schemas. Objects of {@code mainRoles} get no owner. */
    Dump read(PostgresUrl source, Scope scope, List<String> mainRoles) throws InterruptedException {
        List<String> options = new ArrayList<>(List.of(
                "--format=custom",
                "--schema-only",
                "--encoding=UTF8",
                "--no-password",
                "--no-subscriptions",
                "--lock-wait-timeout=60s",
                "--exclude-schema=rowpost",
                "--exclude-schema=rowpost_target"));
        if (!scope.schemas().isEmpty()) {
            options.add("--extension=*");
            scope.schemas().forEach(name -> options.add("--schema=" + Quote.name(name)));
        }
        byte[] archive = run("pg_dump", options, source.libpqVariables(), new byte[0]);
        return Dump.parse(
                restore(archive, "--list"),
                restore(archive, "--verbose", "--no-tablespaces", "--file=-"),
                restore(archive, "--verbose", "--no-tablespaces", "--file=-", "--no-owner"),
                mainRoles);
    }

    private String restore(byte[] archive, String... options) throws InterruptedException {
        String text = new String(run("pg_restore", List.of(options), Map.of(), archive), UTF_8);
        return text.replace(System.lineSeparator(), "\n");
    }

    private byte[] run(String program, List<String> options, Map<String, String> variables, byte[] input)
            throws InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(
                Stream.concat(Stream.of(folder.resolve(program).toString()), options.stream())
                        .toList());
        // The given variables include what the URL has taken from these.
        builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
        builder.environment().putAll(variables);
        Process process;
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new FailedException(program + " didn't start: " + e.getMessage());
        }
        try {
            FutureTask<byte[]> out = inThread(process.getInputStream()::readAllBytes);
            FutureTask<byte[]> err = inThread(process.getErrorStream()::readAllBytes);
            try (OutputStream in = process.getOutputStream()) {
                in.write(input);
            } catch (IOException e) {
                // The program has stopped reading, and its exit code tells whether it had all that it needs.
            }
            if (process.waitFor() != 0) {
                String printed =
                        new String(err.get(), UTF_8).replaceAll("\\s+", " ").strip();
                throw new FailedException(
                        program + " failed: " + printed.substring(0, Math.min(600, printed.length())));
            }
            return out.get();
        } catch (ExecutionException e) {
            throw new FailedException("the output of " + program + " couldn't be read: " + e.getCause());
        } finally {
            process.destroy();
        }
    }

    private static FutureTask<byte[]> inThread(Callable<byte[]> work) {
        FutureTask<byte[]> task = new FutureTask<>(work);
        Thread thread = new Thread(task, "rowpost-pipe");
        thread.setDaemon(true);
        thread.start();
        return task;
    }
}
