package dev.rowpost.move;

import dev.rowpost.testing.Programs;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.tools.Child;
import dev.rowpost.tools.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Scripts with every kind of object, and the real {@code pg_dump} to judge whether two schemas are equal. */
public final class DumpedSchemas implements AutoCloseable {
    private final Scratch scratch = new Scratch();
    private final String reader = TestServer.get().createRole("reader");

    public String script(String name) throws IOException {
        return Files.readString(Path.of("src/test/resources/dev/rowpost/move", name))
                .replace(":reader", reader)
                .replace(":owner", TestServer.get().owner());
    }

    /**
     * Without Rowpost's objects, owners, comments and psql's own commands. Also without parentheses and casts to text,
     * which PostgreSQL prints in other places once it has read an expression back.
     */
    public List<String> dump(TestDatabase database) throws IOException {
        Path file = scratch.path("dump.sql");
        String program = Programs.dumpTools(database).resolve("pg_dump").toString();
        new Child(
                        List.of(
                                program,
                                "--schema-only",
                                "--no-owner",
                                "--no-sync",
                                "--exclude-schema=rowpost",
                                "--file=" + file,
                                database.url()),
                        scratch.path("dump.log"))
                .succeed();
        return Files.readString(file)
                .replaceAll("(?m)^(--.*|\\\\(un)?restrict .*|.*EXTENSION.* hstore .*|.*\"!rowpost_.*|)\n", "")
                .replaceAll("::text(\\[])?|[()]", "")
                .lines()
                .toList();
    }

    /** The lines that one dump has more often than the other. */
    public static List<String> difference(List<String> wanted, List<String> found) {
        List<String> extra = new ArrayList<>(found);
        List<String> lines = new ArrayList<>();
        wanted.stream().filter(line -> !extra.remove(line)).forEach(line -> lines.add("- " + line));
        extra.forEach(line -> lines.add("+ " + line));
        return lines.isEmpty() && !wanted.equals(found) ? List.of("the order of the lines") : lines;
    }

    @Override
    public void close() throws Exception {
        scratch.close();
    }
}
