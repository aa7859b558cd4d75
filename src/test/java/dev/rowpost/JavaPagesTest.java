package dev.rowpost;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.TestDatabase;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;

/** Compiles and runs the examples of the Java page, and checks that the Spring page shows the shop's own code. */
class JavaPagesTest {
    /** Supplies what the examples leave to the reader. */
    private static final String PROGRAM = """
        import dev.rowpost.*;
        import dev.rowpost.api.*;
        import java.sql.*;
        import java.util.*;

        public class Examples {
            interface Mailer { void send(String text); }

            static void book(Row payment, Connection connection) throws SQLException {
                connection.createStatement().execute("INSERT INTO ledger VALUES (" + payment.get("amount") + ")");
            }

            public static void run(int example, javax.sql.DataSource dataSource, List<String> mails) throws Exception {
                Mailer mailer = mails::add;
                if (example == 0) { %s }
                if (example == 1) { %s }
                if (example == 2) { %s }
            }
        }""";

    @Test
    void theJavaPagesExamplesRun(@TempDir Path folder) throws Exception {
        List<String> examples = blocks("docs/java.md", "java");
        assertThat(examples).hasSize(3);
        Path events = folder.resolve("events.jsonl");
        // The worker would wait for ever, and write to the working directory.
        String program = PROGRAM.formatted(examples.toArray())
                .replace("worker.await()", "worker.awaitIdle(java.time.Duration.ZERO)")
                .replace("events.jsonl", events.toString().replace('\\', '/'));
        Path source = Files.writeString(folder.resolve("Examples.java"), program);
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(
                                null,
                                null,
                                null,
                                "-proc:none",
                                "-cp",
                                System.getProperty("java.class.path"),
                                source.toString()))
                .isZero();

        List<String> mails = new CopyOnWriteArrayList<>();
        try (TestDatabase db = TestDatabase.empty();
                URLClassLoader loader = new URLClassLoader(
                        new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())) {
            java.lang.reflect.Method run =
                    loader.loadClass("Examples").getMethod("run", int.class, DataSource.class, List.class);
            db.run("CREATE TABLE payments (id int PRIMARY KEY, amount numeric); CREATE TABLE ledger (amount numeric)");
            run.invoke(null, 0, db.dataSource(), mails);
            blocks("docs/java.md", "sql").forEach(db::run);
            run.invoke(null, 1, db.dataSource(), mails);
            run.invoke(null, 2, db.dataSource(), mails);

            assertThat(db.lines("TABLE ledger")).containsExactly("12.50");
        }
        assertThat(mails).singleElement().asString().isEqualToIgnoringWhitespace("{\"total\": 12.50}");
        assertThat(Files.readAllLines(events)).hasSize(1);
    }

    @Test
    void theSpringPagesExamplesAreTheShops() throws IOException {
        StringBuilder shop = new StringBuilder();
        try (Stream<Path> files = Files.walk(Path.of("src/it/spring/shop/src"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                shop.append(Files.readString(file));
            }
        }

        assertThat(blocks("docs/spring.md", "(?:java|sql|yaml)"))
                .hasSizeGreaterThan(5)
                .allSatisfy(block -> assertThat(shop).containsIgnoringWhitespaces(block));
    }

    @Test
    void theIdeKnowsEachPropertyOfTheSpringPage() throws IOException {
        String metadata = Files.readString(Path.of("src/main/resources/META-INF/spring-configuration-metadata.json"));
        List<String> documented = Pattern.compile("(?m)^\\| `(\\w+\\.[\\w.-]+)` \\|")
                .matcher(Files.readString(Path.of("docs/spring.md")))
                .results()
                .map(row -> row.group(1))
                .toList();

        assertThat(JsonMapper.shared().readTree(metadata).get("properties").findValuesAsString("name"))
                .isNotEmpty()
                .isEqualTo(documented);
    }

    private static List<String> blocks(String page, String language) throws IOException {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(Files.readString(Path.of(page)))
                .results()
                .map(block -> block.group(1))
                .toList();
    }
}
