package dev.rowpost.sink.broker;

import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.api.Table;
import dev.rowpost.sink.ScriptedBatch;
import dev.rowpost.sink.Sinks;
import dev.rowpost.testing.TestEvents;
import dev.rowpost.tools.Child;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;

/** Uses sinks in a JVM of their own, for what a JVM settles at its start: its libraries and its source of host names. */
final class OtherJvm {
    private final List<String> flags = new ArrayList<>(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    private final List<String> classPath = new ArrayList<>(List.of(System.getProperty("java.class.path")));

    /** The file is then the only source of names. */
    OtherJvm withHosts(Path file) {
        flags.add("-Djdk.net.hosts.file=" + file);
        return this;
    }

    /** These jars come before the tests' own. */
    OtherJvm withLibraries(String jars) {
        classPath.add(0, jars);
        return this;
    }

    /** Checks each sink, and sends it the row {@code (1, 'a')}. Throws unless all are delivered. */
    void send(Path log, List<Map<String, String>> sinks) {
        List<String> command = new ArrayList<>(List.of(Child.JAVA));
        command.addAll(flags);
        command.addAll(List.of("-cp", String.join(File.pathSeparator, classPath), OtherJvm.class.getName()));
        sinks.forEach(options -> command.add(JsonMapper.shared().writeValueAsString(options)));
        try (Child child = new Child(command, log)) {
            child.succeed();
        }
    }

    public static void main(String[] sinks) throws Exception {
        TestEvents items = TestEvents.table("public", "items", "id bigint", "name text");
        List<Table> tables = List.of(items.table());
        for (String json : sinks) {
            Map<?, ?> options = JsonMapper.shared().readValue(json, Map.class);
            try (Sink sink = Sinks.create(new Options("sink", options), OtherJvm.class.getClassLoader())) {
                sink.check(tables);
                sink.advise(tables);
                ScriptedBatch.of(items.insert(1, "a")).sendTo(sink).assertDelivered();
            }
        }
    }
}
