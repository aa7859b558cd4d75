package dev.rowpost.tools.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import io.nats.client.JetStream;
import io.nats.client.Nats;
import io.nats.client.impl.Headers;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol;

/** {@link BareClient}'s loads for brokers. Each core has a connection, which keeps up to 2,000 messages in flight. */
final class BareBrokerClients {
    private static final int WINDOW = 2000;

    private final String url;
    private final String name;
    private final Queue<List<Item>> windows = new ConcurrentLinkedQueue<>();

    @SuppressWarnings("ArrayRecordComponent")
    private record Item(String id, String key, byte[] body) {}

    private BareBrokerClients(String url, String name) {
        this.url = url;
        this.name = name;
    }

    /** Returns the nanoseconds that it took. */
    static long load(String service, String url, String name, Path events) throws Exception {
        BareBrokerClients clients = new BareBrokerClients(url, name);
        List<Item> items;
        try (Stream<String> lines = Files.lines(events)) {
            items = lines.map(line -> service.equals("redis-cache")
                            ? new Item(
                                    "",
                                    name + ":" + BareClient.object(line, "key").replaceAll("\\D", ""),
                                    BareClient.object(line, "after").getBytes(UTF_8))
                            : new Item(line.split("\"", 5)[3], BareClient.object(line, "key"), line.getBytes(UTF_8)))
                    .toList();
        }
        for (int from = 0; from < items.size(); from += WINDOW) {
            clients.windows.add(items.subList(from, Math.min(items.size(), from + WINDOW)));
        }
        Callable<Object> sender = () -> {
            switch (service) {
                case "rabbitmq" -> clients.toRabbit();
                case "nats" -> clients.toNats();
                default -> clients.toRedis(service.equals("redis-cache"));
            }
            return service;
        };
        int cores = Runtime.getRuntime().availableProcessors();
        ExecutorService threads = Executors.newFixedThreadPool(cores);
        long start = System.nanoTime();
        List<Future<Object>> results = threads.invokeAll(Collections.nCopies(cores, sender));
        long nanos = System.nanoTime() - start;
        threads.shutdown();
        for (Future<Object> result : results) {
            result.get();
        }
        return nanos;
    }

    private void toRabbit() throws Exception {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setUri(url);
        try (var connection = factory.newConnection()) {
            Channel channel = connection.createChannel();
            channel.confirmSelect();
            for (List<Item> window = windows.poll(); window != null; window = windows.poll()) {
                for (Item item : window) {
                    channel.basicPublish(
                            "",
                            name,
                            true,
                            new AMQP.BasicProperties.Builder()
                                    .messageId(item.id())
                                    .deliveryMode(2)
                                    .build(),
                            item.body());
                }
                channel.waitForConfirmsOrDie();
            }
        }
    }

    private void toNats() throws Exception {
        var connection = Nats.connect(url);
        try {
            JetStream stream = connection.jetStream();
            for (List<Item> window = windows.poll(); window != null; window = windows.poll()) {
                window.stream()
                        .map(item ->
                                stream.publishAsync(name, new Headers().put("Nats-Msg-Id", item.id()), item.body()))
                        .toList()
                        .forEach(CompletableFuture::join);
            }
        } finally {
            connection.close();
        }
    }

    private void toRedis(boolean isCache) {
        try (Jedis client = new Jedis(URI.create(url), 60_000)) {
            for (List<Item> window = windows.poll(); window != null; window = windows.poll()) {
                if (isCache) {
                    client.mset(window.stream()
                            .flatMap(item -> Stream.of(bytes(item.key()), item.body()))
                            .toArray(byte[][]::new));
                    continue;
                }
                try (Pipeline pipeline = client.pipelined()) {
                    pipeline.sendCommand(Protocol.Command.MULTI, new byte[0][]);
                    for (Item item : window) {
                        pipeline.sendCommand(
                                Protocol.Command.XADD,
                                bytes(name),
                                bytes("*"),
                                bytes("id"),
                                bytes(item.id()),
                                bytes("key"),
                                bytes(item.key()),
                                bytes("event"),
                                item.body());
                    }
                    pipeline.sendCommand(Protocol.Command.EXEC, new byte[0][]);
                }
            }
        }
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
