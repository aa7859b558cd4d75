package dev.rowpost.sink.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import dev.rowpost.api.Advice;
import dev.rowpost.api.Event;
import dev.rowpost.api.Options;
import dev.rowpost.api.Table;
import dev.rowpost.sink.Failures;
import dev.rowpost.sink.Message;
import dev.rowpost.sink.NameTemplate;
import dev.rowpost.sink.broker.BrokerOptions;
import dev.rowpost.sink.broker.BrokerStreamSink;
import dev.rowpost.sink.broker.Window;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Makes each event a message for one exchange. */
final class RabbitSink extends BrokerStreamSink<RabbitConnection> {
    private static final int MAX_NAME_BYTES = 255;

    private static final int PERSISTENT = 2;
    private static final NameTemplate.Rules RULES = new NameTemplate.Rules(
            "up to 255 bytes, with no control character",
            UnaryOperator.identity(),
            Pattern.compile("\\p{Cntrl}"),
            Pattern.compile("(?!)"),
            MAX_NAME_BYTES);

    /** Empty for the default exchange. */
    private final String exchange;

    private final Optional<QueueAdvice> management;

    RabbitSink(Options options, BrokerOptions broker) {
        super(
                options,
                broker,
                RabbitConnection.opener(broker),
                NameTemplate.routable(options, "routing_key", "{schema}.{table}", RULES, "."));
        exchange = options.text("exchange").orElse("");
        if (exchange.getBytes(UTF_8).length > MAX_NAME_BYTES || exchange.contains("{")) {
            throw options.invalid("exchange", "must be a name of up to 255 bytes; placeholders go in routing_key");
        }
        Options api = options.section("management");
        management = api.keys().isEmpty() ? Optional.empty() : Optional.of(new QueueAdvice(api, broker));
    }

    @Override
    protected void checkHeader(String name, String value) {
        if (name.equals("CC") || name.equals("BCC")) {
            throw Failures.badHeader("the header " + name + " is reserved for RabbitMQ's routing");
        }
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
        return management
                .map(api -> api.read(exchange, namesOf(tables)))
                .orElseGet(() -> List.of(Advice.notice(
                        "the queues were not checked: RabbitMQ confirms a message for a transient queue too, and AMQP doesn't show which are durable",
                        "Add management.url to the sink, or check with: rabbitmqctl list_queues name durable type")));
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
