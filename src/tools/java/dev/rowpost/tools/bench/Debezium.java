package dev.rowpost.tools.bench;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.peers.PeerClasspath;
import java.io.File;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;

/** Starts Debezium in a JVM of its own, with the parallel collector and eight times Rowpost's heap. */
final class Debezium {
    static final String NAME = "Debezium";

    /** The poll intervals, in milliseconds. The default of 500 would cost it both throughput and latency. */
    static final int POLL_FOR_THROUGHPUT = 10;

    static final int POLL_FOR_LATENCY = 1;

    private Debezium() {}

    /** Whether Debezium takes part. It shows as skipped if it can't be fetched. */
    static boolean isAvailable(Bench bench) {
        if (!bench.hasPeers()) {
            return false;
        }
        try {
            PeerClasspath.of("debezium");
            return true;
        } catch (UncheckedIOException e) {
            bench.skip(NAME, "Maven couldn't fetch it");
            return false;
        }
    }

    /** Writes JSON Lines until it is closed. */
    static Child start(Bench bench, Database database, String slot, int pollMillis, Path file) throws Exception {
        return start(bench, database, slot, pollMillis, List.of("file", file.toString()));
    }

    /** Returns once the broker has acknowledged so many events. */
    static void drainToKafka(Bench bench, WalBacklog backlog, String address, String topic, int count)
            throws Exception {
        List<String> destination = List.of("kafka", address, topic, String.valueOf(count));
        try (Child child = start(bench, backlog.database(), backlog.freshSlot(), POLL_FOR_THROUGHPUT, destination)) {
            child.succeed();
        }
    }

    private static Child start(Bench bench, Database database, String slot, int pollMillis, List<String> destination)
            throws Exception {
        String classpath = bench.shared(NAME, String.class, () -> {
            String jars = PeerClasspath.of("debezium");
            String classes =
                    Files.createDirectory(bench.scratch().path("debezium")).toString();
            String source =
                    PeerClasspath.folder("debezium").resolve("Start.java").toString();
            if (ToolProvider.getSystemJavaCompiler()
                            .run(null, null, null, "-proc:none", "-cp", jars, "-d", classes, source)
                    != 0) {
                throw new IllegalStateException(source + " doesn't compile");
            }
            return classes + File.pathSeparator + jars;
        });
        List<String> command = new ArrayList<>(List.of(
                Child.JAVA,
                "-Xms2g",
                "-Xmx2g",
                "-XX:+UseParallelGC",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                "-cp",
                classpath,
                "Start",
                String.valueOf(database.port()),
                database.name(),
                slot,
                String.valueOf(pollMillis),
                bench.scratch().path("debezium.offsets").toString()));
        command.addAll(destination);
        return bench.scratch().closeLater(new Child(command, bench.scratch().path("debezium.log")));
    }
}
