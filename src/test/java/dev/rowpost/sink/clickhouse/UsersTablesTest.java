package dev.rowpost.sink.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.CopyReader;
import dev.rowpost.api.Event;
import dev.rowpost.api.Failure;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.api.Table;
import dev.rowpost.sink.ScriptedBatch;
import dev.rowpost.testing.TestEvents;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.peers.ClickHouseServer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Tables that the user has made, with no worker. */
class UsersTablesTest {
    private static final TestEvents ORDERS =
            TestEvents.table("public", "orders", "id bigint", "price numeric", "at timestamp with time zone");
    private static final List<Table> TABLES = List.of(ORDERS.table());
    private static final String COLUMNS =
            "id UInt32, price Decimal(4, 1), at DateTime('Asia/Tokyo'), _rowpost_version UInt128, _rowpost_deleted UInt8";
    private static final String ENGINE = "ReplacingMergeTree(_rowpost_version, _rowpost_deleted)";
    private static final String NOON = "2026-01-01 12:00:00+00";

    private final ClickHouseServer server = ClickHouseServer.shared();
    private final String database = "own" + UUID.randomUUID().toString().substring(0, 8);

    @AutoClose
    private final Sink sink = sink(Map.of());

    @AfterEach
    void dropDatabase() {
        query("DROP DATABASE IF EXISTS shop");
    }

    private Sink sink(Map<String, ?> options) {
        Map<String, Object> all =
                new HashMap<>(Map.of("type", "clickhouse", "url", server.url(), "database", database));
        all.putAll(options);
        return Workers.sink(all);
    }

    private List<String> query(String sql) {
        return server.lines(sql.replaceAll("\\bshop\\b", database));
    }

    private void create(String definition) {
        query("CREATE DATABASE IF NOT EXISTS shop");
        query("CREATE OR REPLACE TABLE shop.orders " + definition);
    }

    @Test
    void narrowerTypesTakeOnlyTheValuesThatFit() throws Exception {
        create("(" + COLUMNS + ", note String DEFAULT 'mine') ENGINE = " + ENGINE + " ORDER BY (id)");
        ScriptedBatch batch = ScriptedBatch.of(
                        ORDERS.insert(1, "999.90", NOON),
                        ORDERS.insert(-1, 1, NOON),
                        ORDERS.insert(2, "0.25", NOON),
                        ORDERS.insert(3, 1000, NOON),
                        ORDERS.insert(4, null, NOON),
                        ORDERS.insert(5, 1, "2026-01-01 12:00:00.5+00"),
                        ORDERS.delete(-2, 1, NOON))
                .sendTo(sink);

        assertThat(batch.kinds())
                .containsExactly("DELIVERED", "REJECTED", "REJECTED", "REJECTED", "REJECTED", "REJECTED", "DELIVERED");
        assertThat(batch.message(2))
                .isEqualTo(
                        "the value of column price doesn't fit Decimal(4, 1): it has too many digits after the point");
        assertThat(query("SELECT id, price, at, note FROM shop.orders"))
                .containsExactly("1|999.9|2026-01-01 21:00:00|mine");

        String fix = sink.advise(TABLES).get(0).fix();
        query(fix.substring(fix.indexOf("ALTER")));
        assertThat(sink.advise(TABLES)).isEmpty();
    }

    @Test
    void aRowThatMovesInAnOrderByAComputedColumnIsThereOnce() throws Exception {
        create("(" + COLUMNS + ", cheap Bool MATERIALIZED price < 10) ENGINE = " + ENGINE + " ORDER BY (cheap, id)");
        Event first = ORDERS.insert(1, 1, NOON);
        for (Event event : List.of(first, ORDERS.update(1, 20, NOON), first)) {
            ScriptedBatch.of(event).sendTo(sink).assertDelivered();
        }
        assertThat(query("SELECT id, price FROM shop.orders FINAL")).containsExactly("1|20");
    }

    @Test
    void aTableThatWouldGiveWrongRowsIsRefused() {
        Map.of(
                        "(" + COLUMNS + ") ENGINE = MergeTree ORDER BY id",
                        "its engine",
                        "(" + COLUMNS + ") ENGINE = ReplacingMergeTree(at) ORDER BY id",
                        "its engine",
                        "(" + COLUMNS + ") ENGINE = " + ENGINE + " ORDER BY (at, intDiv(id, 10))",
                        "lacks the key's column id",
                        "(" + COLUMNS.replace("Decimal(4, 1)", "Float64") + ") ENGINE = " + ENGINE + " ORDER BY id",
                        "column price is Float64",
                        "(id Int64) ENGINE = MergeTree ORDER BY id",
                        "no column _rowpost_version")
                .forEach((definition, reason) -> {
                    create(definition);
                    assertThatThrownBy(() -> sink.check(TABLES))
                            .isInstanceOf(SinkUnavailableException.class)
                            .hasMessageContaining(reason);
                });
    }

    @Test
    void aDistributedTableMustBeShardedByTheKey() throws Exception {
        query("CREATE DATABASE shop");
        query("CREATE TABLE shop.shard (" + COLUMNS + ") ENGINE = " + ENGINE + " ORDER BY id");
        create("AS shop.shard ENGINE = Distributed(default, shop, shard, rand())");
        assertThatThrownBy(() -> sink.check(TABLES)).hasMessageContaining("sharding key");

        create("AS shop.shard ENGINE = Distributed(default, shop, shard, cityHash64(id))");
        Event kept = ORDERS.insert(1, 1, NOON);
        Event deleted = ORDERS.insert(2, 1, NOON);
        ScriptedBatch.of(kept, deleted).sendTo(sink).assertDelivered();
        ScriptedBatch.of(ORDERS.delete(2, 1, NOON)).sendTo(sink).assertDelivered();
        try (CopyReader reader = sink.readCopy(ORDERS.table(), TABLES).orElseThrow()) {
            assertThat(reader.compare(List.of(kept.after(), deleted.after())))
                    .containsExactly(Optional.of(List.of()), Optional.empty());
        }
        assertThat(sink.advise(TABLES)).anyMatch(advice -> advice.problem().contains("_rowpost_generations"));
    }

    @Test
    void withoutCreateTablesTheFixMakesWhatIsMissing() throws Exception {
        query("CREATE DATABASE shop");
        try (Sink careful =
                sink(Map.of("create_tables", false, "tables", Map.of("public.orders", database + ".sales")))) {
            for (String table : List.of("sales", "_rowpost_generations")) {
                Failure failure = assertThrows(SinkUnavailableException.class, () -> careful.check(TABLES))
                        .failure();
                assertThat(failure.cause()).endsWith(table);
                Stream.of(failure.fix().split("; ")).forEach(server::lines);
            }
            careful.check(TABLES);
            ScriptedBatch.of(ORDERS.insert(1)).sendTo(careful).assertDelivered();
        }
        assertThat(query("SELECT id FROM shop.sales")).containsExactly("1");
    }

    @Test
    void twoTablesNeverShareAName() {
        try (Sink withHistory = sink(Map.of("history", true))) {
            Table other =
                    TestEvents.table("public", "orders_history", "id bigint").table();
            assertThatThrownBy(() -> withHistory.check(List.of(ORDERS.table(), other)))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining("orders_history");
        }
    }

    @Test
    void aScanGoesOnFromItsPositionWithAKeyOfSeveralColumns() throws Exception {
        TestEvents lines =
                TestEvents.table("sales", "lines", "region text", "id integer").withKey("region", "id");
        ScriptedBatch.of(
                        lines.insert("b", 1),
                        lines.insert("a'", 2),
                        lines.insert("a'", 10),
                        lines.insert("", 5),
                        lines.insert("b", -1))
                .sendTo(sink);
        try (CopyReader reader =
                sink.readCopy(lines.table(), List.of(lines.table())).orElseThrow()) {
            assertThat(labels(reader, 2)).containsExactly(", 5", "a', 2", "a', 10", "b, -1", "b, 1");
        }
        assertThat(query("SELECT count() FROM shop.sales_lines")).containsExactly("5");
    }

    @Test
    void eachKindOfKeyIsScannedInTheSourcesOrderAndFoundAgain() throws Exception {
        Map<String, List<String>> keys = Map.of(
                "uuid",
                        List.of(
                                "00000000-0000-0000-ffff-000000000001",
                                "7fffffff-0000-0000-8000-000000000000",
                                "ffffffff-0000-0000-0000-000000000000"),
                "date", List.of("1900-01-01", "1970-01-01", "2299-12-31"),
                "timestamp with time zone",
                        List.of(
                                "1969-12-31 23:59:59.999999+00",
                                "2026-01-01 00:00:00.000001+00",
                                "2026-01-01 00:00:00.000002+00"),
                "numeric", List.of("-1.5", "0.00000000000000000001", "10"),
                "boolean", List.of("false", "true"));
        for (Map.Entry<String, List<String>> key : keys.entrySet()) {
            TestEvents table = TestEvents.table("public", key.getKey(), "id " + key.getKey());
            List<Event> events =
                    key.getValue().stream().map(value -> table.insert(value)).toList();
            new ScriptedBatch(events).sendTo(sink).assertDelivered();
            try (Sink careful = sink(Map.of("create_tables", false));
                    CopyReader reader = careful.readCopy(table.table(), List.of(table.table()))
                            .orElseThrow()) {
                careful.check(List.of(table.table()));
                assertThat(careful.advise(List.of(table.table()))).isEmpty();
                assertThat(labels(reader, 1)).isEqualTo(key.getValue());
                assertThat(reader.contains(events.stream().map(Event::key).toList()))
                        .containsOnly(true);
            }
        }
    }

    private static List<String> labels(CopyReader reader, int pageSize) {
        List<String> labels = new ArrayList<>();
        for (List<CopyReader.Entry> page = reader.scan(pageSize); !page.isEmpty(); page = reader.scan(pageSize)) {
            page.forEach(entry -> labels.add(entry.label()));
        }
        return labels;
    }

    @Test
    void tooManyPartsIsAnOutageThatStoresNothing() throws Exception {
        create("(" + COLUMNS + ") ENGINE = " + ENGINE + " ORDER BY id SETTINGS parts_to_throw_insert = 1");
        ScriptedBatch.of(ORDERS.insert(1, 1, NOON)).sendTo(sink).assertDelivered();
        assertThatThrownBy(() -> ScriptedBatch.of(ORDERS.insert(2, 1, NOON)).sendTo(sink))
                .isInstanceOf(SinkUnavailableException.class)
                .hasMessageContaining("too many parts");
        assertThat(query("SELECT id FROM shop.orders")).containsExactly("1");
    }
}
