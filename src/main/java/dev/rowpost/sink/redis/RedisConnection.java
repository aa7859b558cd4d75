package dev.rowpost.sink.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Options;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.sink.broker.BrokerConnection;
import dev.rowpost.sink.broker.BrokerOptions;
import dev.rowpost.sink.broker.Connections;
import dev.rowpost.sink.broker.Endpoint;
import dev.rowpost.sink.broker.LoginRefusedException;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.commands.ProtocolCommand;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;

/**
 * A connection to a primary. Commands go out in a pipeline, and an error is a reply like any other. It logs in by itself,
 * because Jedis's settings for that differ between the versions that Spring Boot chooses.
 */
final class RedisConnection implements BrokerConnection {
    /** Servers and proxies close idle connections, and that shows only at the next use. */
    private static final Duration MAX_IDLE = Duration.ofSeconds(20);

    private final BrokerOptions broker;
    private final int replicas;
    private final Socket socket = new Socket();
    private final Connection client;
    private long lastUsed = System.nanoTime();

    static Connections.Opener<RedisConnection> opener(Options options, BrokerOptions broker) {
        if (broker.servers().size() > 1) {
            throw options.invalid(
                    "url", "must name one server, the primary; Redis Cluster and Sentinel aren't supported");
        }
        String database = broker.path().orElse("0");
        if (!database.matches("\\d{1,9}")) {
            throw options.invalid("url", "has a path that is no database number, such as /0");
        }
        if (broker.username().isPresent() && broker.password().isEmpty()) {
            throw options.invalid("password", "is missing; with no user name, write the url as redis://:password@host");
        }
        int replicas = options.number("replicas", 0, 100).orElse(0L).intValue();
        List<CommandArguments> login = new ArrayList<>();
        broker.password()
                .ifPresent(password -> login.add(
                        command(Command.AUTH, broker.username().stream().toArray())
                                .add(password)));
        if (Integer.parseInt(database) > 0) {
            login.add(command(Command.SELECT, Integer.parseInt(database)));
        }
        // Made with the sink, so that an application without Jedis is told at its start.
        CommandArguments ping = command(Command.PING);
        return endpoint -> new RedisConnection(broker, ping, login, replicas, endpoint);
    }

    private RedisConnection(
            BrokerOptions broker, CommandArguments ping, List<CommandArguments> login, int replicas, Endpoint endpoint)
            throws IOException {
        this.broker = broker;
        this.replicas = replicas;
        try {
            socket.setTcpNoDelay(true);
            // Closing then drops what is unsent.
            socket.setSoLinger(true, 0);
            socket.connect(endpoint.address(), endpoint.limitMillis());
            socket.setSoTimeout(endpoint.limitMillis());
            Socket secured = endpoint.tls().isEmpty()
                    ? socket
                    : endpoint.tls()
                            .get()
                            .getSocketFactory()
                            .createSocket(
                                    socket, endpoint.host(), endpoint.address().getPort(), true);
            client = new Connection(() -> secured);
            client.connect();
            // Any answer shows that TLS works. An ERR or a DENIED refuses the connection, as at maxclients.
            Optional<ErrorReply> refusal =
                    firstError(pipeline(List.of(ping))).filter(error -> error.is("ERR") || error.is("DENIED"));
            if (refusal.isEmpty()) {
                refusal = firstError(pipeline(login));
            }
            if (refusal.isPresent()) {
                throw new LoginRefusedException(refusal.get().toString());
            }
            // From here on, Connections keeps the time.
            socket.setSoTimeout(0);
        } catch (IOException | JedisException e) {
            abort();
            throw e instanceof IOException own ? own : new IOException(e);
        }
    }

    static CommandArguments command(Command name, Object... arguments) {
        return new CommandArguments(name).addObjects(arguments);
    }

    /** Returns a reply for each command. An error is an {@link ErrorReply}, also among the results of a transaction. */
    List<Object> pipeline(List<CommandArguments> commands) throws IOException {
        try {
            commands.forEach(client::sendCommand);
            List<Object> replies = client.getMany(commands.size());
            lastUsed = System.nanoTime();
            return withErrors(replies, commands);
        } catch (JedisException e) {
            throw new IOException(e);
        }
    }

    /** A transaction is a whole pipeline, so the results of EXEC are for the commands after the first. */
    private static List<Object> withErrors(List<?> replies, List<CommandArguments> commands) {
        List<Object> result = new ArrayList<>(replies);
        for (int i = 0; i < result.size(); i++) {
            ProtocolCommand command = commands.get(i).getCommand();
            if (result.get(i) instanceof JedisDataException error) {
                result.set(i, new ErrorReply(command, String.valueOf(error.getMessage())));
            } else if (command == Command.EXEC && result.get(i) instanceof List<?> results) {
                result.set(i, withErrors(results, commands.subList(1, i)));
            }
        }
        return result;
    }

    static Optional<ErrorReply> firstError(List<?> replies) {
        return replies.stream()
                .filter(ErrorReply.class::isInstance)
                .map(ErrorReply.class::cast)
                .findFirst();
    }

    /** Like {@link #pipeline}, but any error is an outage. */
    List<Object> require(List<CommandArguments> commands) throws IOException {
        List<Object> replies = pipeline(commands);
        requireNoError(replies);
        return replies;
    }

    void requireNoError(List<?> replies) {
        firstError(replies).ifPresent(error -> {
            throw outage(error);
        });
    }

    Object call(Command name, Object... arguments) throws IOException {
        return require(List.of(command(name, arguments))).get(0);
    }

    /** The connection is cut after an outage, so the next one follows a name that has moved to a new primary. */
    RuntimeException outage(ErrorReply error) {
        return error.is("OOM") ? new Full(broker.outage(error.toString())) : broker.outage(error.toString());
    }

    /** The server is at maxmemory. The connection is still in step. */
    static final class Full extends SinkUnavailableException {
        private static final long serialVersionUID = 1L;

        private Full(SinkUnavailableException outage) {
            super(String.valueOf(outage.getMessage()));
        }
    }

    /** Waits until as many replicas as the option asks for have this connection's writes. */
    void awaitReplicas() throws IOException {
        if (replicas > 0
                && (Long) call(
                                Command.WAIT,
                                replicas,
                                Math.max(1, broker.timeout().toMillis() / 4))
                        < replicas) {
            throw broker.outage("fewer than " + replicas + " of its replicas acknowledged the write");
        }
    }

    int replicas() {
        return replicas;
    }

    /** What INFO says, or nothing if this user may not ask. */
    Map<String, String> info() throws IOException {
        Map<String, String> fields = new HashMap<>();
        Object reply = pipeline(List.of(command(Command.INFO))).get(0);
        if (reply instanceof byte[] text) {
            text(text)
                    .lines()
                    .map(line -> line.split(":", 2))
                    .filter(parts -> parts.length == 2)
                    .forEach(parts -> fields.put(parts[0], parts[1]));
        } else if (reply instanceof ErrorReply error && !error.is("NOPERM") && !error.is("ERR")) {
            throw outage(error);
        }
        return fields;
    }

    /** Refuses a server that can't take all of a sink's keys. */
    RedisConnection requirePrimary() throws IOException {
        Map<String, String> info = info();
        String mode = info.getOrDefault("redis_mode", info.getOrDefault("server_mode", "standalone"));
        if (!mode.equals("standalone")) {
            throw new ConfigurationException(
                    broker + " runs in " + mode
                            + " mode, which the sink doesn't support; give the url of a standalone primary, or of a proxy that follows it");
        }
        if ("slave".equals(info.get("role"))) {
            throw broker.outage("it is a replica", "The url must lead to the primary");
        }
        return this;
    }

    static String text(Object reply) {
        return new String((byte[]) reply, UTF_8);
    }

    @Override
    public boolean isOpen() {
        return System.nanoTime() - lastUsed < MAX_IDLE.toNanos();
    }

    @Override
    public void abort() {
        try {
            socket.close();
        } catch (IOException e) {
            // It is closed all the same.
        }
    }
}
