package dev.rowpost.sink.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import dev.rowpost.api.Event;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Options;
import dev.rowpost.api.Table;
import dev.rowpost.batch.MessageSink;
import dev.rowpost.sink.Message;
import dev.rowpost.sink.NameTemplate;
import dev.rowpost.sink.broker.BrokerOptions;
import dev.rowpost.sink.broker.BrokerSink;
import dev.rowpost.sink.broker.Window;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Makes each event a message for one exchange. */
final class RabbitSink extends BrokerSink<RabbitConnection> implements MessageSink {
    private static final int MAX_NAME_BYTES = 255;

    /** A message's headers must fit in one frame, which has 128 KiB unless the broker sets less. */
    private static final int MAX_HEADER_BYTES = 64 << 10;

    private static final int BYTES_PER_HEADER = 6;
    private static final int PERSISTENT = 2;
    private static final NameTemplate.Rules RULES = new NameTemplate.Rules(
            "up to 255 bytes, with no control character",
            UnaryOperator.identity(),
            Pattern.compile("\\p{Cntrl}"),
            Pattern.compile("(?!)"),
            MAX_NAME_BYTES);

    /** Empty for the default exchange. */
    private final String exchange;

    private final NameTemplate routingKeys;

    RabbitSink(Options options, BrokerOptions broker) {
        super(options, broker, RabbitConnection.opener(broker));
        exchange = options.text("exchange").orElse("");
        if (exchange.getBytes(UTF_8).length > MAX_NAME_BYTES || exchange.contains("{")) {
            throw options.invalid("exchange", "must be a name of up to 255 bytes; placeholders go in routing_key");
        }
        routingKeys = NameTemplate.routable(options, "routing_key", "{schema}.{table}", RULES, ".");
    }

    @Override
    public Kind kind() {
        return Kind.STREAM;
    }

    @Override
    public boolean isRouted() {
        return routingKeys.isRouted();
    }

    @Override
    public String destination(Event event) {
        long bytes = 0;
        for (Map.Entry<String, String> header : Message.headers(event).entrySet()) {
            String name = header.getKey();
            if (name.equals("CC") || name.equals("BCC") || name.length() > MAX_NAME_BYTES) {
                throw new EventRejectedException(
                        "RabbitMQ takes no header called CC or BCC as text, and no name over 255 bytes");
            }
            bytes += BYTES_PER_HEADER + name.length() + header.getValue().getBytes(UTF_8).length;
        }
        if (bytes > MAX_HEADER_BYTES) {
            throw new EventRejectedException("the message's headers are over 64 KiB; move the large one to the body");
        }
        return routingKeys.of(event);
    }

    @Override
    public void check(List<Table> tables) {
        connections.ask(connection -> {
            if (!exchange.isEmpty()) {
                connection.requireExchange(exchange);
            }
            return connection;
        });
    }

    @Override
    public List<Advice> advise(List<Table> tables) {
        return List.of(
                Advice.notice(
                        "RabbitMQ confirms a message for a transient queue too, and AMQP doesn't show whether a queue is durable",
                        "Check that `rabbitmqctl list_queues name durable type` shows each bound queue as durable, and as quorum in a cluster."));
    }

    @Override
    protected void send(RabbitConnection connection, Window window) throws IOException, InterruptedException {
        connection.publish(exchange, window, RabbitSink::properties);
    }

    private static AMQP.BasicProperties properties(Event event) {
        Map<String, String> headers = Message.headers(event);
        return new AMQP.BasicProperties.Builder()
                .messageId(event.id())
                .contentType("application/json")
                .deliveryMode(PERSISTENT)
                .headers(headers.isEmpty() ? null : Map.copyOf(headers))
                .build();
    }
}
