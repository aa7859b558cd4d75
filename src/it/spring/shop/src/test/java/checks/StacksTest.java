package checks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs one application on each class path in ../stacks, before and after Rowpost is added to it. */
@Timeout(180)
class StacksTest {
    @TempDir
    Path folder;

    /** Each stack with a fact that shows it at work. {@code -Dstacks=REGEX} picks some. */
    static Stream<Arguments> stacks() {
        return Stream.of(
                        Arguments.of("jdbc", "bean jdbcTemplate"),
                        Arguments.of("jpa", "table note"),
                        Arguments.of("flyway", "table made_by_flyway"),
                        Arguments.of("liquibase", "table made_by_liquibase"),
                        Arguments.of("jooq", "bean dslContext"))
                .filter(stack -> stack.get()[0].toString().matches(System.getProperty("stacks", ".*")));
    }

    @ParameterizedTest
    @MethodSource("stacks")
    void addingRowpostChangesNothingUntilItIsUsed(String stack, String sign) throws Exception {
        List<String> before = run(stack, "before", Database.empty().url());
        List<String> after = new ArrayList<>(
                run(stack, "after", Database.empty().url(), Database.empty().url(), stack));

        assertThat(after.remove(after.size() - 1)).isEqualTo("copies [hello] after 2 attempts");
        assertThat(after.removeIf(
                        fact -> fact.matches("bean (rowpost(Worker|Outbox|Tester|TesterInjection)|dev.rowpost.*)")))
                .isTrue();
        assertThat(after).containsExactlyElementsOf(before).contains(sign);
    }

    private List<String> run(String stack, String when, String... arguments) throws Exception {
        String libraries = Files.readString(Path.of("../stacks", stack, "target", when + ".classpath"));
        assertThat(libraries.contains("rowpost-")).isEqualTo(when.equals("after"));
        List<String> command = new ArrayList<>(List.of(
                "-cp",
                String.join(File.pathSeparator, "target/test-classes", "../stacks/resources", libraries),
                "probe.Probe"));
        command.addAll(List.of(arguments));
        Path log = folder.resolve(when);
        Process process = Jvm.start(log, command.toArray(String[]::new));
        try {
            assertThat(process.waitFor()).as(Files.readString(log)).isZero();
        } finally {
            process.destroyForcibly();
        }
        return Files.readAllLines(log).stream()
                .filter(line -> line.startsWith("> "))
                .map(line -> line.substring(2))
                .toList();
    }
}
