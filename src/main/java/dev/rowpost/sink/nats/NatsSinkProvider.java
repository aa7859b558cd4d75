package dev.rowpost.sink.nats;

import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkProvider;
import dev.rowpost.sink.broker.BrokerOptions;

/** Registers {@code type: nats}. */
public final class NatsSinkProvider implements SinkProvider {
    @Override
    public String type() {
        return "nats";
    }

    @Override
    public Sink create(Options options) {
        return new NatsSink(
                options,
                new BrokerOptions(
                        options,
                        "NATS",
                        new BrokerOptions.Scheme("nats", 4222),
                        new BrokerOptions.Scheme("tls", 4222)));
    }
}
