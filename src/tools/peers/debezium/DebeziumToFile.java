import static java.nio.charset.StandardCharsets.UTF_8;

import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Properties;

/** Debezium's embedded engine, writing JSON Lines that are on disk before a batch is marked, as Rowpost's are. */
public final class DebeziumToFile {
    private DebeziumToFile() {}

    /** Takes the port, the database, the slot, the poll interval in milliseconds, and the file. */
    public static void main(String[] arguments) throws IOException {
        Properties settings = new Properties();
        settings.setProperty("name", "bench");
        settings.setProperty("topic.prefix", "bench");
        settings.setProperty("connector.class", "io.debezium.connector.postgresql.PostgresConnector");
        settings.setProperty("offset.storage", "org.apache.kafka.connect.storage.FileOffsetBackingStore");
        settings.setProperty("offset.storage.file.filename", arguments[4] + ".offsets");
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

        try (FileOutputStream file = new FileOutputStream(arguments[4], true);
                OutputStream out = new BufferedOutputStream(file, 1 << 20)) {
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
                            for (var event : events) {
                                out.write(event.value().getBytes(UTF_8));
                                out.write('\n');
                            }
                            out.flush();
                            file.getChannel().force(false);
                        } catch (IOException e) {
                            throw new UncheckedIOException(e);
                        }
                        // An offset covers all that came before it.
                        committer.markProcessed(events.get(events.size() - 1));
                        committer.markBatchFinished();
                    })
                    .build()
                    .run();
        }
    }
}
