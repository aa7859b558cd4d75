package example;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Options;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkProvider;
import dev.rowpost.api.SinkUnavailableException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** The sink {@code type: keys}, which appends each event's key to the file in {@code path}. */
public final class KeysSinkProvider implements SinkProvider {
    @Override
    public String type() {
        return "keys";
    }

    @Override
    public Sink create(Options options) {
        return new KeysSink(Path.of(options.requiredText("path")));
    }

    private record KeysSink(Path file) implements Sink {
        @Override
        public Kind kind() {
            return Kind.LOG;
        }

        @Override
        public synchronized void deliver(Batch batch) {
            List<String> keys =
                    batch.events().stream().map(event -> event.keyJson()).toList();
            try {
                Files.write(file, keys, StandardOpenOption.CREATE, StandardOpenOption.APPEND, StandardOpenOption.SYNC);
            } catch (IOException e) {
                throw new SinkUnavailableException("can't write to " + file, e);
            }
            batch.answerAll(Outcome.DELIVERED);
        }
    }
}
