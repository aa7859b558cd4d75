package dev.rowpost.tools.bench;

import static dev.rowpost.tools.bench.Rows.SMALL;
import static dev.rowpost.tools.bench.Rows.WIDE;

import java.util.List;

/** Every scenario, in the order of a full run. */
final class Scenarios {
    static final List<Scenario> ALL = List.of(
            new Scenario(
                    "backlog",
                    "1 million events to a file, beside Debezium, a bare worker and the textbook loop",
                    b -> Drains.toFile(b, SMALL, 1_000_000)),
            new Scenario("backlog-2k", "the same with 100,000 rows of 2 kB", b -> Drains.toFile(b, WIDE, 100_000)),
            new Scenario(
                    "backlog-500k",
                    "500,000 events to a file, beside the textbook loop",
                    b -> Drains.againstTextbook(b, 500_000)),
            new Scenario(
                    "replica",
                    "1 million events to PostgreSQL, beside logical replication",
                    b -> ReplicaRates.inserts(b, SMALL, 1_000_000, History.DEFAULT)),
            new Scenario(
                    "replica-2k",
                    "the same with 100,000 rows of 2 kB",
                    b -> ReplicaRates.inserts(b, WIDE, 100_000, History.DEFAULT)),
            new Scenario(
                    "replica-no-history",
                    "replica with keep_processed => '0'",
                    b -> ReplicaRates.inserts(b, SMALL, 1_000_000, History.NONE)),
            new Scenario(
                    "replica-transactions",
                    "the same with 250,000 small transactions on tables with foreign keys",
                    ReplicaRates::transactions),
            new Scenario(
                    "replica-latency",
                    "commit to visible in a copy at 1,000 transactions a second, beside logical replication",
                    Live::replicaLatency),
            new Scenario(
                    "writes",
                    "single-row updates from 8 writers, beside PgQ and no trigger",
                    b -> WriteCost.singleRows(b, SMALL, false)),
            new Scenario("writes-2k", "the same with rows of 2 kB", b -> WriteCost.singleRows(b, WIDE, false)),
            new Scenario(
                    "view-writes",
                    "single-row updates of a table under a view, beside a plain capture",
                    b -> WriteCost.singleRows(b, SMALL, true)),
            new Scenario(
                    "view-rebuild",
                    "one renamed parent to 100,000 joined documents, beside a COPY of the view",
                    b -> ViewRebuilds.run(b, 100_000)),
            new Scenario("view-rebuild-1m", "the same with 1 million documents", b -> ViewRebuilds.run(b, 1_000_000)),
            new Scenario(
                    "update",
                    "one UPDATE of 100,000 rows, beside PgQ and no trigger",
                    b -> WriteCost.oneStatement(b, SMALL)),
            new Scenario("update-2k", "the same with rows of 2 kB", b -> WriteCost.oneStatement(b, WIDE)),
            new Scenario("live-bulk", "first write to last delivery for bulk writes, beside Debezium", Live::bulk),
            new Scenario("live-single", "the same for single-row writes", Live::singly),
            new Scenario("latency", "commit to delivery at 1,000 events a second, beside Debezium", Live::latency),
            new Scenario(
                    "snapshot",
                    "that latency after 2 million events under an old snapshot",
                    Live::latencyUnderOldSnapshots),
            new Scenario(
                    "webhook",
                    "4 worker processes beside 1, on a webhook that takes 20 ms",
                    oneBuildAtATime(WebhookScaling::run)),
            new Scenario("clickhouse", "1 million events to ClickHouse, beside a file", ClickHouseRates::backlog),
            new Scenario(
                    "clickhouse-load",
                    "a backfill of 6 million rows to ClickHouse, beside a COPY pipe",
                    ClickHouseRates::firstLoad),
            new Scenario(
                    "clickhouse-inserts", "inserts into ClickHouse at 1,000 events a second", ClickHouseRates::inserts),
            new Scenario(
                    "endpoints",
                    "10,000 customers' endpoints that take 20 ms, beside a bare HTTP client",
                    oneBuildAtATime(ManyEndpoints::rate)),
            new Scenario(
                    "endpoints-down",
                    "the others' latency while a tenth of 10,000 endpoints hang and a tenth refuse connections",
                    oneBuildAtATime(ManyEndpoints::latency)),
            new Scenario(
                    "transform", "1 million events to a file through a jq body, beside none", PartnerFeed::transform),
            new Scenario(
                    "replay",
                    "a replay of 1 million events, and the latency of live ones meanwhile",
                    PartnerFeed::replay),
            new Scenario("kafka", "1 million events to Kafka, beside Debezium and a bare client", KafkaRates::run),
            new Scenario("opensearch", "500,000 events to OpenSearch, beside a bare client", SinkRates::openSearch),
            new Scenario(
                    "rabbitmq",
                    "200,000 events to a quorum queue, beside a bare client and a file",
                    BrokerRates::rabbit),
            new Scenario("nats", "500,000 events to JetStream, beside the same", BrokerRates::nats),
            new Scenario("redis-stream", "500,000 events to a Redis stream, beside the same", BrokerRates::redisStream),
            new Scenario("redis-cache", "500,000 rows to a Redis cache, beside the same", BrokerRates::redisCache),
            new Scenario(
                    "idle",
                    "what an idle worker costs the server, with 1 queue and 50",
                    oneBuildAtATime(Footprint::idle)),
            new Scenario(
                    "first-event",
                    "commit to delivery of one event at an idle worker with 50 queues",
                    oneBuildAtATime(Live::firstEvent)),
            new Scenario("wal", "WAL bytes an event", b -> Footprint.wal(b, SMALL)),
            new Scenario("wal-2k", "the same with rows of 2 kB", b -> Footprint.wal(b, WIDE)),
            new Scenario(
                    "parked",
                    "healthy keys beside 100,000 failed or held events, and their requeue",
                    Operations::parked),
            new Scenario("hanging-keys", "healthy keys' latency while requests for three keys hang", BadKeys::hanging),
            new Scenario("receive", "receive and ack from four clients, beside a plain table", Consumers::run),
            new Scenario("timers", "a due timer's delay with a worker", oneBuildAtATime(TimerDelay::run)),
            new Scenario("rejected-rows", "another table's rows behind 30,000 that the target refuses", BadKeys::flood),
            new Scenario(
                    "hot-key",
                    "WAL a delivery, and another key's wait, at 1,000 and 10,000 events of one key",
                    Waiting::hotKey),
            new Scenario(
                    "dead-route", "WAL while 2,000 and 20,000 keys wait for a route that is down", Waiting::deadRoute),
            new Scenario(
                    "view-parent",
                    "pending events after 10 and 100 updates of a parent of 900 documents",
                    ViewParent::run),
            new Scenario(
                    "many-tables",
                    "capture_schema, problems and an idle worker with 100 and 1,000 tables",
                    ManyTables::upkeep),
            new Scenario(
                    "backfill",
                    "backfill and verify of 600,000 rows, beside a COPY pipe",
                    b -> FirstLoad.run(b, 600_000)),
            new Scenario("backfill-6m", "the same with 6 million rows", b -> FirstLoad.run(b, 6_000_000)),
            new Scenario(
                    "backfill-tables",
                    "backfill of 500 tables with foreign keys, beside pg_dump and psql",
                    b -> ManyTables.run(b, 500)),
            new Scenario("move", "rowpost move of 2 GB with indexes and foreign keys, beside pgcopydb", WholeMove::run),
            new Scenario(
                    "cutover",
                    "from the last write to the exit of cutover --live, with 1 and 10 million rows",
                    oneBuildAtATime(CutoverTime::run)),
            new Scenario(
                    "repair-start",
                    "from a migration to the start of its repair, with 1,000 tables",
                    oneBuildAtATime(RepairStart::run)),
            new Scenario(
                    "repair",
                    "a copy follows ADD COLUMN with a default on 1 million rows, beside a COPY pipe",
                    b -> new AddedColumn(b, AddedColumn.CONSTANT).run()),
            new Scenario(
                    "repair-rewrite",
                    "the same with a volatile default, which rewrites every row",
                    b -> new AddedColumn(b, AddedColumn.VOLATILE).run()),
            new Scenario(
                    "check",
                    "what the slow comparison of 1 million rows costs the source",
                    oneBuildAtATime(CheckCost::run)),
            new Scenario(
                    "status", "status and /metrics with 5 million events pending", oneBuildAtATime(Operations::status)),
            new Scenario(
                    "inputs",
                    "each feature and interface with wide rows, many tables, one hot key and network delay",
                    Inputs::run),
            new Scenario("backlog-10m", "10 million events to a file, beside 1 million", Drains::tenfold),
            new Scenario(
                    "replica-growth",
                    "time and memory for 1 and 10 million events to a copy, and one transaction of 10 million",
                    ReplicaGrowth::run),
            new Scenario("disk", "disk use over ten minutes of steady load", oneBuildAtATime(Footprint::disk)));

    private Scenarios() {}

    @FunctionalInterface
    private interface BuildBody {
        void run(Build build) throws Exception;
    }

    /** For scenarios whose workers keep running between measurements, and would disturb another build's. */
    private static Scenario.Body oneBuildAtATime(BuildBody body) {
        return bench -> {
            for (Build build : bench.builds()) {
                body.run(build);
            }
        };
    }
}
