package dev.rowpost.sink.contract;

import dev.rowpost.testing.TestDatabase;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class PostgresContractTest extends CopySinkContract {
    @Override
    boolean keepsDroppedColumns() {
        return true;
    }

    @Override
    Destination openDestination() {
        TestDatabase copy = db.closeLater(TestDatabase.empty())
                .run("CREATE TABLE items (id bigint PRIMARY KEY, version integer, body json CHECK (body IS NULL))");
        String allowConnections = "ALTER DATABASE " + copy.name() + " ALLOW_CONNECTIONS ";
        return new Destination() {
            @Override
            public Map<String, Object> options() {
                return Map.of("type", "postgres", "url", copy.url(), "create_tables", true);
            }

            @Override
            public List<JsonNode> read() {
                return copy.lines("SELECT to_json(items) FROM items").stream()
                        .map(JsonMapper.shared()::readTree)
                        .toList();
            }

            @Override
            public Refusal refusal() {
                return new Refusal("1", "items_body_check", "the check constraint \"items_body_check\"");
            }

            @Override
            public AutoCloseable stop() {
                db.run(allowConnections + false);
                copy.run("""
                        SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                        WHERE datname = current_database() AND usename = current_user AND pid <> pg_backend_pid()""");
                return () -> db.run(allowConnections + true);
            }

            @Override
            public AutoCloseable freeze() {
                return copy.session().run("BEGIN").run("LOCK TABLE items");
            }
        };
    }
}
