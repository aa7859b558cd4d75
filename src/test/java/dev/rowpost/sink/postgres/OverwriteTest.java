package dev.rowpost.sink.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.api.Chunk;
import dev.rowpost.api.Row;
import dev.rowpost.api.Sink;
import dev.rowpost.api.Table;
import dev.rowpost.sink.EmptySource;
import dev.rowpost.testing.PgBouncer;
import dev.rowpost.testing.TestEvents;
import dev.rowpost.testing.TestServer;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A repair's chunk, written past the queue. */
class OverwriteTest extends Target {
    private static final Table ITEMS = table("id integer", "name text");
    private static final String CREATE = "CREATE TABLE items (id int PRIMARY KEY, name text UNIQUE);"
            + " INSERT INTO items VALUES (1, 'a'), (2, 'b');";

    /** Each line has all columns, with a bar between them. */
    private record Lines(Table table, List<String> lines, Runnable confirm) implements Chunk {
        @Override
        public void copyTo(List<String> columns, List<String> present, Writer writer) throws SQLException {
            for (String line : lines) {
                writer.write((line.replace('|', '\t') + "\n").getBytes(UTF_8));
            }
        }

        @Override
        public @Nullable List<String> after() {
            return null;
        }

        @Override
        public @Nullable List<String> last() {
            return null;
        }

        @Override
        public Optional<Iterator<Row>> read(long maxBytes) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void queue(Row row) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Duration timeLeft() {
            return Duration.ofSeconds(30);
        }

        @Override
        public List<Long> fences() {
            return List.of(1L);
        }

        @Override
        public void confirmClaim() {
            confirm.run();
        }
    }

    private static Table table(String... columns) {
        return TestEvents.table("public", "items", columns).table();
    }

    private static OptionalLong overwrite(Sink sink, Table table, String... lines) throws Exception {
        sink.check(List.of(table));
        sink.lookAtNew(List.of(table), new EmptySource());
        return sink.chunkLoader().orElseThrow().overwrite(new Lines(table, List.of(lines), () -> {}));
    }

    @Test
    void touchesOnlyRowsWhoseTextDiffersAndKeepsTheTargetsOwn() throws Exception {
        db.run("""
                CREATE TABLE items (own text DEFAULT 'new', id numeric PRIMARY KEY, "a ?" json, price numeric, name text);
                INSERT INTO items SELECT 'old', n, '{"a": 1}', 1.0, NULL FROM generate_series(1, 7) n""");
        String version = db.text("SELECT xmin FROM items");
        Table table = table("id numeric", "\"a ?\" json", "price numeric", "name text");
        String[] lines = {
            "1|{\"a\": 1}|1.0|\\N",
            "2|{\"a\":1}|1.0|\\N",
            "3|{\"a\": 1}|1.00|\\N",
            "4|{\"a\": 1}|1.0|",
            "5.0|{\"a\": 1}|1.0|\\N",
            "6|\\N|1.0|\\N",
            "8|[]|2|x"
        };

        assertThat(overwrite(sink(), table, lines)).hasValue(6);

        assertThat(db.lines("SELECT id FROM items WHERE xmin::text = ? ORDER BY 1", version))
                .containsExactly("1", "7");
        assertThat(db.lines("SELECT own, id, price FROM items WHERE id IN (3, 5, 8) ORDER BY 2"))
                .containsExactly("old|3|1.00", "old|5.0|1.0", "new|8|2");
        assertThat(overwrite(sink(), table, lines)).hasValue(0);
    }

    @Test
    void worksThroughAPooler(@TempDir Path folder) throws Exception {
        db.run(CREATE);
        Sink sink = sink(Map.of("url", new PgBouncer(db, folder, 1).url()));
        for (int i = 0; i < 7; i++) {
            assertThat(overwrite(sink, ITEMS, "1|a", "2|b" + i)).hasValue(1);
        }
        assertThat(rows("items")).containsExactly("1|a", "2|b6");
    }

    @Test
    void comparesGeneratedAndIdentityColumnsWithoutSettingThem() throws Exception {
        db.run("""
                CREATE TABLE items (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, n int GENERATED ALWAYS AS IDENTITY,
                    price int, twice int GENERATED ALWAYS AS (2 * price) STORED);
                INSERT INTO items (price) VALUES (1)""");
        Table table = table("id integer", "n integer", "price integer", "twice integer");

        assertThat(overwrite(sink(), table, "1|1|2|4", "7|8|3|6")).hasValue(2);
        assertThat(overwrite(sink(), table, "1|9|5|10")).isEmpty();
        assertThat(overwrite(sink(), table, "1|1|5|11")).isEmpty();
        assertThat(rows("items")).containsExactly("1|1|2|4", "7|8|3|6");
    }

    @Test
    void movesARowToItsPartition() throws Exception {
        db.run("""
                CREATE TABLE items (id int, name text) PARTITION BY LIST (name); CREATE INDEX ON items (id);
                CREATE TABLE a PARTITION OF items FOR VALUES IN ('a'); CREATE TABLE b PARTITION OF items FOR VALUES IN ('b');
                INSERT INTO items VALUES (1, 'a'), (1, 'a')""");

        assertThat(overwrite(sink(), ITEMS, "1|b", "2|a")).hasValue(3);
        assertThat(overwrite(sink(), ITEMS, "3|no partition")).isEmpty();
        assertThat(rows("items")).containsExactly("1|b", "1|b", "2|a");
    }

    @Test
    void startsNoCascade() throws Exception {
        db.run(CREATE + """
                ALTER TABLE items ADD price int;
                CREATE TABLE child (name text REFERENCES items (name) ON UPDATE CASCADE); INSERT INTO child VALUES ('a')""");
        Table table = table("id integer", "name text", "price integer");

        assertThat(overwrite(sink(), table, "1|a|5", "3|c|6")).hasValue(2);
        assertThat(overwrite(sink(), table, "1|z|7")).isEmpty();
        assertThat(rows("child")).containsExactly("a");
        assertThat(db.text("SELECT name, price FROM items WHERE id = 1")).isEqualTo("a|5");
    }

    @Test
    void replicaRoleSkipsForeignKeys() throws Exception {
        db.run(
                "CREATE TABLE parent (name text PRIMARY KEY); CREATE TABLE items (id int PRIMARY KEY, name text REFERENCES parent)");
        String role = TestServer.get().createRole("replica");
        db.superuser().run("ALTER ROLE " + role + " SUPERUSER");

        assertThat(overwrite(sink(), ITEMS, "1|a")).isEmpty();
        assertThat(overwrite(sink(Map.of("url", db.url(role), "replica_role", true)), ITEMS, "1|a"))
                .hasValue(1);
    }

    @Test
    void leavesToTheQueueWhatItIsNotSureOf() throws Exception {
        db.run(CREATE);
        assertThat(overwrite(sink(), ITEMS, "1|b", "2|a"))
                .as("a swap of unique values")
                .isEmpty();

        db.run("ALTER TABLE items ADD price numeric(5, 1)");
        assertThat(overwrite(sink(), table("id integer", "price numeric"), "1|1.25"))
                .as("a type that rounds")
                .isEmpty();

        db.run(
                "CREATE TRIGGER \"!rowpost_1\" BEFORE UPDATE ON items FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()");
        assertThat(overwrite(sink(), ITEMS, "1|z")).as("a captured copy").isEmpty();
        db.run("DROP TRIGGER \"!rowpost_1\" ON items; ALTER TABLE items DROP price");

        String role = TestServer.get().createRole("writer");
        db.run(
                "REVOKE TEMPORARY ON DATABASE %s FROM PUBLIC; GRANT USAGE ON SCHEMA public TO %2$s; GRANT ALL ON items TO %2$s"
                        .formatted(db.name(), role));
        assertThat(overwrite(sink(Map.of("url", db.url(role))), ITEMS, "1|z"))
                .as("no temporary tables")
                .isEmpty();

        assertThat(rows("items")).containsExactly("1|a", "2|b");
    }

    @Test
    void commitsNothingOnceItHasLostItsLanes() {
        db.run(CREATE);
        Sink sink = sink();
        AtomicInteger asked = new AtomicInteger();
        Chunk chunk = new Lines(ITEMS, List.of("1|z", "3|c"), () -> {
            asked.set((int) db.number("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objid = 1"
                    + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"));
            throw new IllegalStateException("lost");
        });

        sink.lookAtNew(List.of(ITEMS), new EmptySource());
        assertThatThrownBy(() -> sink.chunkLoader().orElseThrow().overwrite(chunk))
                .hasMessage("lost");

        assertThat(asked).as("fences held at the confirmation").hasValue(1);
        assertThat(rows("items")).containsExactly("1|a", "2|b");
    }
}
