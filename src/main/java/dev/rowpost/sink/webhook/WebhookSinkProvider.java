package dev.rowpost.sink.webhook;

import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkProvider;
import dev.rowpost.sink.http.Resolver;
import java.util.List;

/** Registers {@code type: webhook}. */
public final class WebhookSinkProvider implements SinkProvider {
    @Override
    public String type() {
        return "webhook";
    }

    @Override
    public Sink create(Options options) {
        if (options.flag("endpoints").orElse(false)) {
            return new EndpointWebhook(options, Resolver.SYSTEM);
        }
        for (String key : List.of("give_up_after", "allow_addresses")) {
            if (options.keys().contains(key)) {
                throw options.invalid(key, "has an effect only with endpoints: true; remove it");
            }
        }
        return new UrlWebhook(options);
    }
}
