package dev.rowpost.sink.webhook;

import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkProvider;

/** Registers {@code type: webhook}. */
public final class WebhookSinkProvider implements SinkProvider {
    @Override
    public String type() {
        return "webhook";
    }

    @Override
    public Sink create(Options options) {
        return new WebhookSink(options);
    }
}
