package dev.rowpost.sink.redis;

import dev.rowpost.api.Options;
import dev.rowpost.api.Table;
import dev.rowpost.sink.Message;
import dev.rowpost.sink.NameTemplate;
import dev.rowpost.sink.broker.BrokerOptions;
import dev.rowpost.sink.broker.BrokerStreamSink;
import dev.rowpost.sink.broker.Outgoing;
import dev.rowpost.sink.broker.Window;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisDataException;

/** Adds each event to a stream with XADD. */
final class StreamSink extends BrokerStreamSink<RedisConnection> {
    private static final NameTemplate.Rules RULES = new NameTemplate.Rules(
            "up to 512 bytes, with no control character",
            UnaryOperator.identity(),
            Pattern.compile("\\p{Cntrl}"),
            Pattern.compile("(?!)"),
            512);

    private final Optional<Long> maxLength;

    StreamSink(Options options, BrokerOptions broker) {
        super(
                options,
                broker,
                RedisConnection.opener(options, broker),
                NameTemplate.routable(options, "stream", "{schema}.{table}", RULES, ":"));
        maxLength = options.number("max_length", 1, 999_999_999_999L);
    }

    @Override
    public void check(List<Table> tables) {
        connections.ask(RedisConnection::requirePrimary);
    }

    @Override
    public List<Advice> advise(List<Table> tables) {
        return connections.ask(connection -> new ServerAdvice(connection).forStream());
    }

    @Override
    protected void send(RedisConnection connection, Window window) throws IOException {
        List<Object> replies =
                connection.pipeline(window.messages().stream().map(this::add).toList());
        List<Outgoing> added = new ArrayList<>(replies.size());
        JedisDataException outage = null;
        for (int i = 0; i < replies.size(); i++) {
            Outgoing message = window.messages().get(i);
            if (!(replies.get(i) instanceof JedisDataException error)) {
                added.add(message);
            } else if (String.valueOf(error.getMessage()).startsWith("WRONGTYPE")) {
                window.refuse(message, "its stream's key holds another type");
            } else if (String.valueOf(error.getMessage()).startsWith("NOPERM")) {
                window.refuse(message, "the user may not run XADD on its stream");
            } else {
                outage = error;
            }
        }
        if (!added.isEmpty()) {
            connection.awaitReplicas();
            added.forEach(window::deliver);
        }
        if (outage != null) {
            throw connection.outage(outage);
        }
    }

    private CommandArguments add(Outgoing message) {
        CommandArguments command = RedisConnection.command(Command.XADD, message.name());
        maxLength.ifPresent(length -> command.addObjects("MAXLEN", "~", length));
        return command.addObjects(
                "*", "id", message.event().id(), "key", Message.key(message.event()), "event", message.body());
    }
}
