package dev.rowpost.tools.bench;

import dev.rowpost.tools.peers.NatsServer;
import dev.rowpost.tools.peers.RabbitServer;
import dev.rowpost.tools.peers.RedisServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;

/** A backlog to RabbitMQ, NATS or Redis, beside a bare client and the same backlog to a file. Each run is a fresh process. */
final class BrokerRates {
    private static final String NAME = "items";

    private BrokerRates() {}

    /**
     * @param service what {@link BareClient} calls it
     * @param prepare makes the empty queue or stream
     * @param count returns how many messages arrived, and may remove them
     */
    private record Target(
            String title, String service, String url, String sink, Callable<?> prepare, Callable<Long> count) {}

    static void rabbit(Bench bench) throws Exception {
        try (RabbitServer server = new RabbitServer()) {
            compare(
                    bench,
                    200_000,
                    new Target(
                            "RabbitMQ",
                            "rabbitmq",
                            server.url(),
                            "type: rabbitmq, routing_key: " + NAME,
                            () -> server.with(channel ->
                                    channel.queueDeclare(NAME, true, false, false, Map.of("x-queue-type", "quorum"))),
                            () -> server.with(
                                    channel -> (long) channel.queueDelete(NAME).getMessageCount())));
        }
    }

    static void nats(Bench bench) throws Exception {
        try (NatsServer server = new NatsServer()) {
            compare(
                    bench,
                    500_000,
                    new Target(
                            "NATS",
                            "nats",
                            server.url(),
                            "type: nats, subject: " + NAME,
                            () -> {
                                server.createStream(NAME, stream -> stream);
                                return server;
                            },
                            () -> server.with(streams -> {
                                long count = streams.getStreamInfo(NAME)
                                        .getStreamState()
                                        .getMsgCount();
                                streams.deleteStream(NAME);
                                return count;
                            })));
        }
    }

    static void redisStream(Bench bench) throws Exception {
        redis(bench, "a Redis stream", "redis-stream", "type: redis, stream: " + NAME, client -> client.xlen(NAME));
    }

    static void redisCache(Bench bench) throws Exception {
        redis(
                bench,
                "a Redis cache",
                "redis-cache",
                "type: redis, key: '" + NAME + ":{key}'",
                client -> client.dbSize() - (client.exists("rowpost:tables") ? 1 : 0));
    }

    private static void redis(Bench bench, String title, String service, String sink, Function<Jedis, Long> count)
            throws Exception {
        try (RedisServer server = new RedisServer("auto-aof-rewrite-percentage 0")) {
            compare(
                    bench,
                    500_000,
                    new Target(
                            title,
                            service,
                            server.url(),
                            sink,
                            () -> server.with(Jedis::flushAll),
                            () -> server.with(count)));
        }
    }

    private static void compare(Bench bench, int fullCount, Target target) throws Exception {
        int count = bench.scaled(fullCount);
        Metric metric = SinkRates.metric(count, target.title());
        String sink = "{url: '" + target.url() + "', " + target.sink() + "}";
        bench.compare(
                build -> trial(target, metric, count, share -> SinkRates.drain(build, sink, share)),
                new Contestant(
                        SinkRates.BARE,
                        trial(
                                target,
                                metric,
                                count,
                                share -> SinkRates.bare(bench, target.service(), target.url(), NAME, share))),
                new Contestant("Rowpost to a file", round -> {
                    Path file = bench.scratch().path("events.jsonl");
                    double seconds = SinkRates.drain(bench.builds().get(0), Backlog.fileSink(file), round.share(count));
                    try (Stream<String> lines = Files.lines(file)) {
                        Round.requireAll(round.share(count), lines.count());
                    }
                    Files.delete(file);
                    round.record(metric, round.share(count) / seconds);
                }));
    }

    /** Sends so many events, and returns the seconds that it took. */
    @FunctionalInterface
    private interface Loader {
        double load(int count) throws Exception;
    }

    private static Contestant.Trial trial(Target target, Metric metric, int count, Loader loader) {
        return round -> {
            target.prepare().call();
            double seconds = loader.load(round.share(count));
            Round.requireAll(round.share(count), target.count().call());
            round.record(metric, round.share(count) / seconds);
        };
    }
}
