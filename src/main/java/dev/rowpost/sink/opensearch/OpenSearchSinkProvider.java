package dev.rowpost.sink.opensearch;

import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkProvider;

/** Registers {@code type: opensearch}. */
public final class OpenSearchSinkProvider implements SinkProvider {
    @Override
    public String type() {
        return "opensearch";
    }

    @Override
    public Sink create(Options options) {
        return new OpenSearchSink(options);
    }
}
