package dev.rowpost.tools.bench;

import dev.rowpost.tools.peers.Footprint;
import dev.rowpost.tools.peers.KafkaBroker;
import java.util.BitSet;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.common.IsolationLevel;

/** A backlog to Kafka, beside Debezium and a bare client. The broker's clock times all three. Each run is a fresh process. */
final class KafkaRates {
    private static final int PARTITIONS = 4;

    private final KafkaBroker broker;
    private final int count;

    private KafkaRates(KafkaBroker broker, int count) {
        this.broker = broker;
        this.count = count;
    }

    /** Sends the round's share of the events to this topic. */
    @FunctionalInterface
    private interface Sender {
        void send(Round round, String topic) throws Exception;
    }

    static void run(Bench bench) throws Exception {
        int count = bench.scaled(1_000_000);
        boolean debezium = Debezium.isAvailable(bench);
        Metric whole = Metric.rate("Backlog of " + Rows.SMALL.describe(count) + " to Kafka, whole run less start-up");
        try (KafkaBroker broker = new KafkaBroker(Footprint.FULL);
                WalBacklog small = new WalBacklog(bench, Rows.SMALL, debezium ? Round.warmUpShare(count) : 1);
                WalBacklog full = new WalBacklog(bench, Rows.SMALL, debezium ? count : 1)) {
            KafkaRates rates = new KafkaRates(broker, count);
            String address = broker.address();
            Sender peer = (round, topic) ->
                    Debezium.drainToKafka(bench, round.isWarmUp() ? small : full, address, topic, round.share(count));
            Sender bare = (round, topic) -> round.record(
                    whole, round.share(count) / SinkRates.bare(bench, "kafka", address, topic, round.share(count)));
            bench.compare(
                    build -> rates.trial((round, topic) -> {
                        String sink = "{type: kafka, bootstrap_servers: '" + address + "', topic: " + topic + "}";
                        round.record(whole, round.share(count) / SinkRates.drain(build, sink, round.share(count)));
                    }),
                    new Contestant(Debezium.NAME, rates.trial(peer)),
                    new Contestant(SinkRates.BARE, rates.trial(bare)));
        }
    }

    private Contestant.Trial trial(Sender sender) {
        Metric metric = Metric.rate("Backlog of " + Rows.SMALL.describe(count) + " to Kafka, first record to last");
        return round -> {
            String topic = "items-" + UUID.randomUUID();
            broker.createTopic(topic, PARTITIONS, Map.of("message.timestamp.type", "LogAppendTime"));
            sender.send(round, topic);
            round.record(metric, arrivalRate(topic, round.share(count)));
            broker.deleteTopic(topic);
        };
    }

    /** Records a second, by the times at which the broker appended them. The topic must hold each id once. */
    private double arrivalRate(String topic, int expected) {
        BitSet ids = new BitSet();
        LongSummaryStatistics times = new LongSummaryStatistics();
        broker.forEachRecord(topic, IsolationLevel.READ_UNCOMMITTED, record -> {
            String event = record.value();
            int at = event.indexOf(Tail.MARK) + Tail.MARK.length();
            ids.set(Integer.parseInt(event, at, event.indexOf(',', at), 10));
            times.accept(record.timestamp());
        });
        Round.requireAll(expected, times.getCount());
        Round.requireAll(expected, ids.get(1, expected + 1).cardinality());
        return expected * 1e3 / Math.max(1, times.getMax() - times.getMin());
    }
}
