package dev.rowpost.tools.peers;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import redis.clients.jedis.Jedis;

/** A real Redis, which by default writes each change to disk before it answers. */
public final class RedisServer extends BrokerServer {
    /** Takes further lines of redis.conf. */
    public RedisServer(String... settings) {
        this(Host.freePort(), String.join("\n", settings));
    }

    private RedisServer(int port, String settings) {
        super(
                port,
                new ChildProgram(
                        List.of(Installed.require("redis-server"), "./redis.conf"),
                        Map.of(
                                "redis.conf",
                                "bind 127.0.0.1\nport " + port + "\nsave \"\"\nappendonly yes\nappendfsync always\n"
                                        + settings + "\n")));
        start();
    }

    @Override
    boolean isReady() {
        try (Jedis client = client()) {
            return client.ping().equals("PONG");
        }
    }

    @Override
    public String url() {
        return "redis://127.0.0.1:" + port;
    }

    public Jedis client() {
        return new Jedis("127.0.0.1", port, 30_000);
    }

    /** Runs commands on a connection of their own. */
    public <T> T with(Function<Jedis, T> commands) {
        try (Jedis client = client()) {
            return commands.apply(client);
        }
    }

    /** The fields of each entry. */
    public List<Map<String, String>> entries(String stream) {
        return with(client -> client.xrange(stream, "-", "+")).stream()
                .map(entry -> entry.getFields())
                .toList();
    }
}
