package dev.rowpost.sink.nats;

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
import io.nats.client.impl.Headers;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Makes each event a message for a subject. */
final class NatsSink extends BrokerStreamSink<NatsConnection> {
    private static final NameTemplate.Rules RULES = new NameTemplate.Rules(
            "up to 255 visible ASCII characters in parts with one dot between, with no * or > and no $ in front",
            UnaryOperator.identity(),
            Pattern.compile("[^!-~]|[*>]|^[.$]|\\.\\z|(?<=\\.)\\."),
            Pattern.compile("_INBOX\\."),
            255);

    NatsSink(Options options, BrokerOptions broker) {
        super(
                options,
                broker,
                new NatsLogin(options, broker),
                NameTemplate.routable(options, "subject", "{schema}.{table}", RULES, "."));
    }

    @Override
    protected void checkHeader(String name, String value) {
        // Such a header is a command: Nats-Rollup, for one, empties the stream.
        if (name.toLowerCase(Locale.ROOT).startsWith("nats-")) {
            throw Failures.badHeader("the header " + name + " is reserved for NATS");
        }
        if (!value.chars().allMatch(c -> c == '\t' || (c >= ' ' && c <= '~'))) {
            throw Failures.badHeader("the header " + name + " has a character beyond ASCII; encode it with @uri");
        }
    }

    /** It only logs in, since a publisher often may not look at streams. */
    @Override
    public void check(List<Table> tables) {
        connections.ask(connection -> connection);
    }

    @Override
    public List<Advice> advise(List<Table> tables) {

        return connections.ask(connection -> StreamAdvice.read(connection.client(), namesOf(tables)));
    }

    @Override
    protected void send(NatsConnection connection, Window window) throws IOException, InterruptedException {
        connection.publish(window, NatsSink::headers);
    }

    /** A stream drops a message whose id it has seen lately, so each replay needs an id of its own. */
    private static Headers headers(Event event) {
        Headers headers = new Headers();
        Message.headers(event).forEach(headers::put);
        return headers.put("Nats-Msg-Id", event.replayed() ? event.id() + "/" + UUID.randomUUID() : event.id());
    }
}
