package dev.rowpost.sink.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Options;
import dev.rowpost.sink.broker.BrokerConnection;
import dev.rowpost.sink.broker.BrokerOptions;
import dev.rowpost.sink.broker.Connections;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.ClientSetInfoConfig;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;

/** A connection to a primary. Commands go out in a pipeline, and an error is a reply like any other. */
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
        JedisClientConfig login = DefaultJedisClientConfig.builder()
                .serverDefaultProtocol()
                .clientSetInfoConfig(ClientSetInfoConfig.DISABLED)
                .user(broker.username().orElse(null))
                .password(broker.password().orElse(null))
                .database(Integer.parseInt(database))
                .build();
        return limit -> new RedisConnection(broker, login, replicas, limit);
    }

    private RedisConnection(BrokerOptions broker, JedisClientConfig login, int replicas, Duration limit)
            throws IOException {
        this.broker = broker;
        this.replicas = replicas;
        InetSocketAddress server = broker.servers().get(0);
        int millis = (int) Math.max(1, Math.min(Integer.MAX_VALUE, limit.toMillis()));
        try {
            socket.setTcpNoDelay(true);
            // Closing then drops what is unsent.
            socket.setSoLinger(true, 0);
            socket.connect(new InetSocketAddress(server.getHostString(), server.getPort()), millis);
            socket.setSoTimeout(millis);
            Socket secured = broker.tls().isEmpty()
                    ? socket
                    : broker.tls()
                            .get()
                            .getSocketFactory()
                            .createSocket(socket, server.getHostString(), server.getPort(), true);
            client = new Connection(() -> secured, login);
            client.connect();
            // From here on, Connections keeps the time.
            client.setSoTimeout(0);
        } catch (IOException | JedisException e) {
            abort();
            throw new IOException(e);
        }
    }

    static CommandArguments command(Command name, Object... arguments) {
        return new CommandArguments(name).addObjects(arguments);
    }

    /** Returns a reply for each command. An error is a {@link JedisDataException}. */
    List<Object> pipeline(List<CommandArguments> commands) throws IOException {
        try {
            commands.forEach(client::sendCommand);
            List<Object> replies = client.getMany(commands.size());
            lastUsed = System.nanoTime();
            return replies;
        } catch (JedisException e) {
            throw new IOException(e);
        }
    }

    /** Like {@link #pipeline}, but any error is an outage. */
    List<Object> require(List<CommandArguments> commands) throws IOException {
        List<Object> replies = pipeline(commands);
        requireNoError(replies);
        return replies;
    }

    void requireNoError(List<?> replies) throws IOException {
        for (Object reply : replies) {
            if (reply instanceof JedisDataException error) {
                throw outage(error);
            }
        }
    }

    Object call(Command name, Object... arguments) throws IOException {
        return require(List.of(command(name, arguments))).get(0);
    }

    /** The connection is cut after an outage, so the next one follows a name that has moved to a new primary. */
    RuntimeException outage(JedisDataException error) throws IOException {
        String words = String.valueOf(error.getMessage());
        if (words.startsWith("ERR Protocol error")) {
            throw new IOException(words);
        }
        // These quote the command's key or arguments, which are row data.
        return broker.outage(words.replaceFirst("(?s), with args beginning.*", "")
                .replaceFirst("(?s)access the '.*' key", "access a key"));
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
        } else if (reply instanceof JedisDataException error
                && !String.valueOf(error.getMessage()).matches("(?s)(NOPERM|ERR unknown).*")) {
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
            throw broker.outage("it is a replica; the url must lead to the primary");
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
