package dev.rowpost.sink.redis;

import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkProvider;
import dev.rowpost.sink.broker.BrokerOptions;

/** Registers {@code type: redis}. */
public final class RedisSinkProvider implements SinkProvider {
    @Override
    public String type() {
        return "redis";
    }

    @Override
    public Sink create(Options options) {
        boolean isStream = options.text("stream").isPresent();
        boolean isCache = options.text("key").isPresent();
        BrokerOptions broker = new BrokerOptions(
                options, "Redis", new BrokerOptions.Scheme("redis", 6379), new BrokerOptions.Scheme("rediss", 6379));
        if (isStream == isCache) {
            throw options.invalid(
                    "stream",
                    "or key must be given, and only one: stream adds events to a stream, and key keeps rows in a cache");
        }
        return isStream ? new StreamSink(options, broker) : new CacheSink(options, broker);
    }
}
