import static java.nio.charset.StandardCharsets.UTF_8;

import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Debezium's embedded engine. Like Rowpost, it marks a batch only once the file is synced or Kafka has acknowledged it. */
public final class Start {
    private Start() {}

    private interface Destination {
        void write(List<ChangeEvent<String, String>> events) throws Exception;
    }

    /**
     * Takes the port, the database, the slot, the poll interval in milliseconds and a file for the offsets. Then either
     * {@code file PATH}, or {@code kafka ADDRESS TOPIC COUNT}, which exits after that many events.
     */
    public static void main(String[] arguments) throws IOException {
        Properties settings = new Properties();
        settings.setProperty("name", "bench");
        settings.setProperty("topic.prefix", "bench");
        settings.setProperty("connector.class", "io.debezium.connector.postgresql.PostgresConnector");
        settings.setProperty("offset.storage", "org.apache.kafka.connect.storage.FileOffsetBackingStore");
        settings.setProperty("offset.storage.file.filename", arguments[4]);
        settings.setProperty("database.hostname", "127.0.0.1");
        settings.setProperty("database.port", arguments[0]);
        settings.setProperty("database.dbname", arguments[1]);
        settings.setProperty("database.user", "postgres");
        settings.setProperty("plugin.name", "pgoutput");
        settings.setProperty("slot.name", arguments[2]);
        settings.setProperty("publication.name", "items");
        settings.setProperty("publication.autocreate.mode", "disabled");
        settings.setProperty("snapshot.mode", "no_data");
        settings.setProperty("poll.interval.ms", arguments[3]);
        settings.setProperty("max.batch.size", "8192");
        settings.setProperty("max.queue.size", "65536");
        settings.setProperty("key.converter.schemas.enable", "false");
        settings.setProperty("value.converter.schemas.enable", "false");

        Destination destination = arguments[5].equals("file")
                ? file(arguments[6])
                : kafka(arguments[6], arguments[7], Long.parseLong(arguments[8]));
        DebeziumEngine.create(Json.class)
                .using(settings)
                .using((success, message, error) -> {
                    System.err.println(message);
                    Runtime.getRuntime().halt(1);
                })
                .notifying((events, committer) -> {
                    if (events.isEmpty()) {
                        return;
                    }
                    try {
                        destination.write(events);
                    } catch (Exception e) {
                        throw new IllegalStateException(e);
                    }
                    // An offset covers all that came before it.
                    committer.markProcessed(events.get(events.size() - 1));
                    committer.markBatchFinished();
                })
                .build()
                .run();
    }

    private static Destination file(String path) throws IOException {
        FileOutputStream file = new FileOutputStream(path, true);
        OutputStream out = new BufferedOutputStream(file, 1 << 20);
        return events -> {
            for (var event : events) {
                out.write(event.value().getBytes(UTF_8));
                out.write('\n');
            }
            out.flush();
            file.getChannel().force(false);
        };
    }

    /** Sends a whole batch and then waits for every acknowledgement, with Rowpost's batching and durability. */
    private static Destination kafka(String address, String topic, long count) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", address,
                "acks", "all",
                "enable.idempotence", "true",
                "linger.ms", "1",
                "batch.size", "131072",
                "metric.reporters", "",
                "enable.metrics.push", "false");
        var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
        AtomicLong acknowledged = new AtomicLong();
        return events -> {
            List<Future<?>> receipts = new ArrayList<>(events.size());
            for (var event : events) {
                receipts.add(producer.send(new ProducerRecord<>(topic, event.key(), event.value())));
            }
            for (Future<?> receipt : receipts) {
                receipt.get();
            }
            if (acknowledged.addAndGet(events.size()) >= count) {
                Runtime.getRuntime().halt(0);
            }
        };
    }
}
