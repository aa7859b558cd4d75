package dev.rowpost.sink.contract;

import dev.rowpost.api.Sink;
import dev.rowpost.sink.EmptySource;
import dev.rowpost.testing.TestEvents;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.peers.ClickHouseServer;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class ClickHouseContractTest extends CopySinkContract {
    @Override
    Destination openDestination() {
        ClickHouseServer server = ClickHouseServer.shared();
        db.closeLater(() -> server.lines("DROP DATABASE IF EXISTS " + db.name()));
        return new Destination() {
            @Override
            public Map<String, Object> options() {
                return Map.of(
                        "type", "clickhouse", "url", server.url(), "database", db.name(), "flush_interval", "1ms");
            }

            @Override
            public List<JsonNode> read() {
                return server
                        .lines("SELECT * FROM " + db.name()
                                + ".items SETTINGS output_format_json_quote_64bit_integers = 0 FORMAT JSONEachRow")
                        .stream()
                        .map(JsonMapper.shared()::readTree)
                        .toList();
            }

            @Override
            public Refusal refusal() {
                try (Sink sink = Workers.sink(options())) {
                    TestEvents items = TestEvents.table("public", "items", "id bigint", "version integer", "body json");
                    sink.lookAtNew(List.of(items.table()), new EmptySource());
                }
                server.lines("ALTER TABLE " + db.name()
                        + ".items__rows ADD CONSTRAINT no_seven CHECK ifNull(body, '') != '7'");
                return new Refusal("7", "no_seven", "a constraint in ClickHouse");
            }

            @Override
            public AutoCloseable stop() {
                return server.kill();
            }

            @Override
            public AutoCloseable freeze() {
                return server.freeze();
            }
        };
    }
}
