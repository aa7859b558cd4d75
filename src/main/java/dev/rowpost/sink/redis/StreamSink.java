package dev.rowpost.sink.redis;

import static dev.rowpost.sink.redis.RedisConnection.command;

import dev.rowpost.api.Advice;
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

/**
 * Adds each event to a stream with XADD. A window is one transaction, so that Redis syncs its log once for the window,
 * and not once for each piece that it reads from the socket.
 */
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
        // If only MULTI were forbidden, each attempt would add its entries and then fail.
        connections.ask(connection ->
                connection.requirePrimary().require(List.of(command(Command.MULTI), command(Command.EXEC))));
    }

    @Override
    public List<Advice> advise(List<Table> tables) {
        return connections.ask(connection -> new ServerAdvice(connection).forStream());
    }

    @Override
    protected void send(RedisConnection connection, Window window) throws IOException {
        List<Outgoing> messages = window.messages();
        List<CommandArguments> commands = new ArrayList<>(List.of(command(Command.MULTI)));
        messages.forEach(message -> commands.add(add(message)));
        commands.add(command(Command.EXEC));
        List<Object> replies = connection.pipeline(commands);
        connection.requireNoError(replies.subList(0, 1));
        if (replies.get(replies.size() - 1) instanceof List<?> results) {
            // An error while the transaction ran is about that entry's stream.
            List<Outgoing> added = new ArrayList<>(messages.size());
            for (int i = 0; i < messages.size(); i++) {
                if (results.get(i) instanceof ErrorReply error) {
                    window.refuse(
                            messages.get(i),
                            error.toString(),
                            "Check that the stream's key holds a stream, and Redis's log");
                } else {
                    added.add(messages.get(i));
                }
            }
            connection.awaitReplicas();
            added.forEach(window::deliver);
            return;
        }
        for (int i = 0; i < messages.size(); i++) {
            if (replies.get(i + 1) instanceof ErrorReply error) {
                if (!error.is("NOPERM")) {
                    throw connection.outage(error);
                }
                window.refuse(
                        messages.get(i), "the user may not run XADD on its stream", "Allow that with ACL SETUSER");
            }
        }
        // If an entry was at fault, the others are sent again without it.
        if (window.unanswered().size() == messages.size()) {
            throw connection.outage((ErrorReply) replies.get(replies.size() - 1));
        }
    }

    private CommandArguments add(Outgoing message) {
        CommandArguments command = command(Command.XADD, message.name());
        maxLength.ifPresent(length -> command.addObjects("MAXLEN", "~", length));
        return command.addObjects(
                "*", "id", message.event().id(), "key", Message.key(message.event()), "event", message.body());
    }
}
