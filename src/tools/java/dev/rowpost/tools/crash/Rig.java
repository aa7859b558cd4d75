package dev.rowpost.tools.crash;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Jar;
import dev.rowpost.tools.Scratch;
import dev.rowpost.tools.Server;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Everything that can be broken: two databases, a webhook, customers' endpoints, the added sinks' servers, and three workers that serve every queue. */
final class Rig {
    private static final int WORKERS = 3;

    /** Frequent checkpoints keep recovery short, and writers that deadlock soon go on. */
    private static final String[] SETTINGS = {
        "fsync=on",
        "synchronous_commit=on",
        "max_connections=500",
        "max_wal_size=256MB",
        "shared_buffers=512MB",
        "deadlock_timeout=100ms"
    };

    final Path bin;
    final Set<AddedSink> added;
    final Map<AddedSink, SinkServer> servers = new EnumMap<>(AddedSink.class);
    final Server sourceServer;
    final Server targetServer;
    final Database source;
    final Database target;
    final int itemKeys;
    final Path file;
    final Receiver receiver;
    final Customers customers;
    final Timers timers;
    final List<WorkerProcess> workers = new ArrayList<>();

    /** What goes wrong during the run, apart from the sinks' histories. */
    final Verdict verdict = new Verdict();

    private final Scratch scratch;
    private final AtomicInteger sourceCrashMarks = new AtomicInteger();

    Rig(Scratch scratch, Path bin, int rows, Set<AddedSink> added) throws Exception {
        this.scratch = scratch;
        this.bin = bin;
        this.added = added;
        // Workers are restarted all the time. These flags, and the classes that migrate has archived, make a start
        // cheap.
        Jar plain = new Jar(scratch, List.of("-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
        Path classes = scratch.path("classes.jsa");
        Jar jar = plain.withFlag("-XX:SharedArchiveFile=" + classes);
        sourceServer = new Server(scratch, bin, SETTINGS);
        targetServer = new Server(scratch, bin, SETTINGS);
        source = sourceServer.postgres();
        target = targetServer.postgres().run(Schema.TARGET).run(Bank.TABLES);
        plain.withFlag("-XX:ArchiveClassesAtExit=" + classes)
                .start(plain.config(source, ""), "migrate")
                .succeed();
        itemKeys = Schema.fill(source.run(Schema.SOURCE), rows);
        source.run(IdReader.SCHEMA).run(Schema.QUEUES).run(SqlConsumer.SCHEMA).run(Migrator.SCHEMA);
        source.run(Bank.TABLES).run(Bank.CAPTURES);
        source.run(Timers.SCHEMA);
        Map<String, String> addedQueues = new TreeMap<>();
        for (AddedSink sink : added) {
            SinkServer server = scratch.closeLater(start(sink, rows));
            servers.put(sink, server);
            addedQueues.put(sink.queue(), server.sink());
            source.run(Schema.ADDED_QUEUE.formatted(sink.queue(), "items"));
        }
        customers = scratch.closeLater(new Customers(source, verdict));
        file = scratch.path("events.jsonl");
        timers = new Timers(Path.of(file + ".timers"));
        receiver = scratch.closeLater(new Receiver(verdict));
        for (int i = 0; i < WORKERS; i++) {
            workers.add(scratch.closeLater(new WorkerProcess(
                    jar, source, new WorkerProcess.Sinks(file, target, receiver.url(i), addedQueues), verdict)));
        }
        workers.forEach(WorkerProcess::awaitReady);
    }

    private SinkServer start(AddedSink sink, int rows) throws Exception {
        return switch (sink) {
            case KAFKA -> new KafkaTopic();
            case OPENSEARCH -> new SearchIndex(rows / 2 + rows);
            case CLICKHOUSE -> new ClickHouseCopy();
            case RABBITMQ -> new RabbitQueue(verdict);
            case NATS -> new NatsStream(verdict);
            case REDIS_STREAM -> new RedisStream(verdict);
            case REDIS_CACHE -> new RedisCache();
        };
    }

    /** How many queues capture {@code items}. */
    int itemQueues() {
        return 2 + added.size();
    }

    void crashSource() {
        sourceCrashMarks.incrementAndGet();
        sourceServer.crash();
        sourceServer.restart();
        sourceCrashMarks.incrementAndGet();
    }

    void crashTarget() {
        targetServer.crash();
        targetServer.restart();
    }

    /** It rises before each crash of the source and after its recovery, so it is odd while the source may be down. */
    int sourceCrashMarks() {
        return sourceCrashMarks.get();
    }

    /** Writes a history to the folder that a failed run keeps. */
    void keepEvidence(String name, List<?> history) {
        try (PrintWriter lines = new PrintWriter(Files.newBufferedWriter(scratch.path(name + ".history")))) {
            history.forEach(lines::println);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A number that changes whenever the file or the webhook takes an event. */
    long delivered() {
        return file.toFile().length() + receiver.accepted();
    }
}
