package dev.rowpost.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a jar's configuration keys. It puts an unknown key in each section in turn, and the error message lists the keys
 * that the jar accepts there. The worker exits before it connects to anything.
 */
final class ConfigurationSurface {
    private static final Pattern LIST_AT_END = Pattern.compile("(\\w+(?:, \\w+)*)\\W*$");

    private ConfigurationSurface() {}

    /** Takes the addresses of the test's own database and HTTP server, for the options that a sink requires. */
    static Set<String> read(RowpostJar jar, String databaseUrl, String httpAddress) {
        String queue = "queues: {q: {sink: {type: file, path: '-'}, %s}}";
        String sink = "queues: {q: {sink: {type: %s}}}";
        Set<String> facts = new TreeSet<>();
        Map.of(
                        "", "unknown: 1",
                        "source.", "source: {unknown: 1}",
                        "http.", "http: {unknown: 1}",
                        "queues.q.", queue.formatted("unknown: 1"),
                        "queues.q.retry.", queue.formatted("retry: {unknown: 1}"))
                .forEach((section, yaml) ->
                        accepted(jar, databaseUrl, yaml, section + "unknown").forEach(key -> facts.add(section + key)));

        Map<String, String> requiredOptions = Map.of(
                "clickhouse", "url: 'http://" + httpAddress + "'",
                "file", "path: '-'",
                "kafka", "bootstrap_servers: '" + httpAddress + "'",
                "opensearch", "url: 'http://" + httpAddress + "'",
                "postgres", "url: '" + databaseUrl + "'",
                "nats", "url: 'nats://" + httpAddress + "'",
                "rabbitmq", "url: 'amqp://" + httpAddress + "', exchange: x",
                "redis", "url: 'redis://" + httpAddress + "', stream: s",
                "webhook", "url: 'http://" + httpAddress + "'");
        for (String type : accepted(jar, databaseUrl, sink.formatted("unknown"), "queues.q.sink.type")) {
            facts.add("sink " + type);
            if (requiredOptions.containsKey(type)) {
                String yaml = sink.formatted(type + ", unknown: 1, " + requiredOptions.get(type));
                accepted(jar, databaseUrl, yaml, "queues.q.sink.unknown")
                        .forEach(key -> facts.add("sink " + type + ": " + key));
            }
        }
        return facts;
    }

    private static List<String> accepted(RowpostJar jar, String url, String yaml, String mistake) {
        RowpostJar.Run run = jar.startWorker(url, yaml);
        assertThat(run.awaitExit()).as(run::output).isEqualTo(2);
        assertThat(run.output()).contains(mistake + " ");
        Matcher list = LIST_AT_END.matcher(run.output());
        assertThat(list.find()).as(run::output).isTrue();
        return List.of(list.group(1).split(", ", -1));
    }
}
