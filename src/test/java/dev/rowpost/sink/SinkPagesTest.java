package dev.rowpost.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Options;
import dev.rowpost.api.SinkProvider;
import dev.rowpost.config.Configuration;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.worker.QueueSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Making a sink connects to nothing, so the pages' addresses are never used. */
class SinkPagesTest {
    private static final Pattern YAML = Pattern.compile("(?s)```yaml\n(.*?)```");
    private static final Pattern SQL = Pattern.compile("(?s)```sql\n(.*?)```");
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}");

    static Stream<String> builtInTypes() {
        return ServiceLoader.load(SinkProvider.class).stream()
                .filter(provider -> provider.type().getPackageName().startsWith("dev.rowpost.sink."))
                .map(provider -> provider.get().type());
    }

    @ParameterizedTest
    @MethodSource("builtInTypes")
    void everyConfigurationOnASinksPageLoads(String type, @TempDir Path folder) throws Exception {
        String page = Files.readString(Path.of("docs/sinks", type + ".md"));
        Map<String, String> environment = VARIABLE.matcher(page)
                .results()
                .map(variable -> variable.group(1))
                .distinct()
                .collect(Collectors.toMap(name -> name, SinkPagesTest::valueOf));
        List<String> types = new ArrayList<>();

        for (MatchResult block : YAML.matcher(page).results().toList()) {
            Configuration configuration =
                    Configuration.read(Files.writeString(folder.resolve("rowpost.yaml"), block.group(1)), environment);
            for (String name : configuration.queueNames()) {
                Options queue = configuration.queue(name);
                QueueSettings.read(queue);
                Sinks.create(queue.section("sink"), configuration.sinkLoader()).close();
                queue.refuseUnknownKeys();
                types.add(queue.section("sink").requiredText("type"));
            }
        }

        assertThat(types).containsOnly(type);
    }

    @ParameterizedTest
    @MethodSource("builtInTypes")
    void aPagesFirstSqlFeedsTheQueuesOfItsFirstConfiguration(String type, @TempDir Path folder) throws Exception {
        String page = Files.readString(Path.of("docs/sinks", type + ".md"));
        Path yaml = Files.writeString(folder.resolve("rowpost.yaml"), first(YAML, page));

        try (TestDatabase db = TestDatabase.migrated()) {
            db.run("CREATE TABLE orders (id int PRIMARY KEY); CREATE TABLE products (id int PRIMARY KEY)")
                    .run(first(SQL, page));

            assertThat(db.lines("SELECT DISTINCT queue FROM rowpost.captures"))
                    .containsExactlyInAnyOrderElementsOf(
                            Configuration.read(yaml, Map.of()).queueNames());
        }
    }

    private static String first(Pattern block, String page) {
        return block.matcher(page).results().findFirst().orElseThrow().group(1);
    }

    private static String valueOf(String variable) {
        if (variable.equals("CLICKHOUSE_URL")) {
            return "http://127.0.0.1:8123";
        }
        return variable.endsWith("_URL") ? "postgresql://app@127.0.0.1/shop" : "c2VjcmV0";
    }
}
