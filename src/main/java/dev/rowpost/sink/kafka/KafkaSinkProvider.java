package dev.rowpost.sink.kafka;

import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkProvider;

/** Registers {@code type: kafka}. */
public final class KafkaSinkProvider implements SinkProvider {
    @Override
    public String type() {
        return "kafka";
    }

    @Override
    public Sink create(Options options) {
        ClientVersion.check(options);
        return new KafkaSink(options);
    }
}
