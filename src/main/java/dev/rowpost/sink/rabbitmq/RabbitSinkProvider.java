package dev.rowpost.sink.rabbitmq;

import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkProvider;
import dev.rowpost.sink.broker.BrokerOptions;

/** Registers {@code type: rabbitmq}. */
public final class RabbitSinkProvider implements SinkProvider {
    @Override
    public String type() {
        return "rabbitmq";
    }

    @Override
    public Sink create(Options options) {
        return new RabbitSink(
                options,
                new BrokerOptions(
                        options,
                        "RabbitMQ",
                        new BrokerOptions.Scheme("amqp", 5672),
                        new BrokerOptions.Scheme("amqps", 5671)));
    }
}
