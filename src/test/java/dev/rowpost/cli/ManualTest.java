package dev.rowpost.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.config.Configuration;
import dev.rowpost.worker.Assignment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the manual and the deployment examples to what the command line takes. */
class ManualTest {
    private static final Map<String, String> ENVIRONMENT = Map.of(
            "SOURCE_URL", "postgresql://127.0.0.1/shop",
            "REPLICA_URL", "postgresql://127.0.0.1/copy",
            "SEARCH_URL", "http://127.0.0.1:9200",
            "HOOK_SECRET", Receiver.SECRET);

    @TempDir
    private Path folder;

    @Test
    void everyExampleOfAConfigurationLoads() throws IOException {
        for (String yaml : find("docs/configuration.md", "(?s)```yaml\n(.*?)```")) {
            assertThat(load(yaml)).isNotEmpty();
        }
        assertThat(load(Files.readString(Path.of("docker/example/rowpost.yaml"))))
                .hasSize(1);
        assertThat(load(find("docker/kubernetes.yaml", "(?s)rowpost.yaml: \\|\n(.*?)---")
                        .get(0)))
                .hasSize(1);
    }

    @Test
    void theDefaultsAreThoseInTheManual() throws IOException {
        StringBuilder queue = new StringBuilder();
        StringBuilder retry = new StringBuilder();
        for (String row : find("docs/configuration.md", "(?m)^\\| `([\\w.]+` \\| `\\w+)` \\|")) {
            String setting = row.replace("` | `", ": ") + ", ";
            if (!setting.startsWith("claim_timeout")) {
                (setting.startsWith("retry.") ? retry : queue).append(setting.replace("retry.", ""));
            }
        }
        String sink = "sink: {type: file, path: '-'}";

        List<Assignment> assignments =
                load("queues: {said: {%s retry: {%s}, %s}, unsaid: {%s}}".formatted(queue, retry, sink, sink));

        assertThat(queue.toString() + retry).contains("threads", "batch_bytes", "max_delay");
        assertThat(assignments.get(0).settings()).isEqualTo(assignments.get(1).settings());
    }

    @ParameterizedTest
    @ValueSource(strings = {"migrate", "run", "status", "doctor", "requeue", "backfill", "replay", "preview", "move"})
    void everyOptionIsInTheManual(String command) throws IOException {
        String manual = Files.readString(Path.of("docs/cli.md")) + Files.readString(Path.of("docs/migrations.md"));

        assertThat(Pattern.compile("--[a-z-]+")
                        .matcher(Cli.run(command, "--help").out())
                        .results())
                .isNotEmpty()
                .allSatisfy(option -> assertThat(manual).contains(option.group()));
    }

    private List<Assignment> load(String yaml) throws IOException {
        Configuration configuration =
                Configuration.read(Files.writeString(folder.resolve("rowpost.yaml"), yaml), ENVIRONMENT);
        configuration.sourceUrl();
        configuration.listen();
        List<Assignment> assignments = Assignments.read(configuration, configuration.queueNames());
        Assignments.close(assignments);
        return assignments;
    }

    /** The first group of each match, of which there must be one. */
    static List<String> find(String file, String pattern) throws IOException {
        List<String> found = Pattern.compile(pattern)
                .matcher(Files.readString(Path.of(file)))
                .results()
                .map(match -> match.group(1))
                .toList();
        assertThat(found).as(pattern).isNotEmpty();
        return found;
    }
}
