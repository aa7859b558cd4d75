package dev.rowpost.tools.crash;

import dev.rowpost.tools.peers.RedisServer;
import java.util.List;
import java.util.function.Consumer;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.StreamEntryID;
import redis.clients.jedis.resps.StreamEntry;

/** A stream on a Redis that writes each change to disk before it answers. */
final class RedisStream extends BrokerStream<RedisServer> {
    private static final int PAGE = 5000;

    RedisStream(Verdict verdict) {
        super(new RedisServer(), verdict);
    }

    @Override
    public String sink() {
        return "{type: redis, url: '%s', stream: %s}".formatted(server.url(), NAME);
    }

    @Override
    void take(Consumer<Message> messages) {
        try (Jedis client = server.client()) {
            List<StreamEntry> page;
            do {
                page = client.xrange(NAME, "-", "+", PAGE);
                for (StreamEntry entry : page) {
                    messages.accept(new Message(
                            entry.getFields().getOrDefault("id", ""),
                            entry.getFields().getOrDefault("event", "")));
                }
                if (!page.isEmpty()) {
                    client.xdel(NAME, page.stream().map(StreamEntry::getID).toArray(StreamEntryID[]::new));
                }
            } while (page.size() == PAGE);
        }
    }
}
