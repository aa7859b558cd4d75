package dev.rowpost.sink.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Event;
import dev.rowpost.api.Sink;
import dev.rowpost.sink.Receiver;
import dev.rowpost.sink.Receiver.Request;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.peers.KafkaBroker;
import dev.rowpost.tools.peers.SearchNode;
import dev.rowpost.worker.SteppedWorker;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Unusual names, keys and values, from a real table to the sinks that take JSON over a network. */
class AwkwardRowsTest {
    private static final List<String> TABLES = List.of("samples", "\"Order \"\"Lines\"\".商品\"", "tokens", "moments");
    private static final String ROWS = """
            INSERT INTO samples (big) VALUES (9007199254740993);
            INSERT INTO samples (exact) VALUES (1e-30), (1.500), ('NaN');
            INSERT INTO samples (float) VALUES ('-0'), ('Infinity'), (0.1::float8 + 0.2::float8);
            INSERT INTO samples (cash, at, day, clock, span) VALUES (12.34, 'infinity', '0044-03-15 BC', '24:00', '36 hours');
            INSERT INTO samples (range, ranges, host, bits, markup, words, bytes)
            VALUES ('[1,5)', '{[1,2),[4,6)}', '10.0.0.1/8', '101', '<a b="c">&amp;</a>', 'a:1 b:2', '');
            INSERT INTO samples (numbers, texts, moods, documents, boxes, pair, pairs)
            VALUES ('[0:2]={1,2,3}', '{{NULL,"NULL"},{"","a,b"}}', '{sad}', '{"{}",null}', '{(1,1),(0,0);(2,2),(0,0)}', (1, 'x'), 'a=>NULL');
            INSERT INTO samples (prose) VALUES (E'日本語 한국어 🫖 <b>"q"</b>\\r\\n\\\\');
            INSERT INTO samples (document) VALUES ('null'), ('"\\u0000"'), ('"\\ud800"'), ('1e1000000'), (E'{"a":\\n1}');
            INSERT INTO samples (id, document) VALUES (101, '{"a":1,"a":2}'), (102, (repeat('[', 5000) || repeat(']', 5000))::json);
            INSERT INTO "Order ""Lines"".商品" VALUES ('a', 'sad'), ('', 'glad'), (E'"/?#%\\n', 'sad'), (repeat('長', 200), 'sad');
            INSERT INTO tokens VALUES ('6f1c1b0e-8d1f-4c55-9d3e-0a5b7c9d1e2f');
            INSERT INTO moments VALUES ('2026-03-29 01:30:00.000001+05:30'), ('infinity')""";

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated();

    private final List<Event> handed = new CopyOnWriteArrayList<>();

    @BeforeEach
    void write() {
        String hstore = db.text("SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'hstore'");
        db.run("""
                CREATE TYPE mood AS ENUM ('sad', 'glad');
                CREATE TYPE pair AS (n integer, t text);
                CREATE DOMAIN amount AS numeric;
                CREATE TABLE samples (id serial PRIMARY KEY, big bigint, exact amount, float float8, cash money,
                    at timestamptz, day date, clock time, span interval, range int4range, ranges int4multirange,
                    host inet, bits varbit, markup xml, words tsvector, bytes bytea, numbers integer[], texts text[],
                    moods mood[], documents jsonb[], boxes box[], pair pair, pairs %s.hstore, prose text, document json);
                CREATE TABLE "Order ""Lines"".商品" ("key" text, "order" mood, PRIMARY KEY ("key", "order"));
                CREATE TABLE tokens (id uuid PRIMARY KEY);
                CREATE TABLE moments (at timestamptz PRIMARY KEY);
                SELECT rowpost.create_queue('q')""".formatted(hstore));
        TABLES.forEach(table -> db.run("SELECT rowpost.capture('q', ?::regclass)", table));
        db.run(ROWS);
    }

    @Test
    void aWebhookGetsEachByteForByte() {
        Receiver receiver = db.closeLater(Receiver.start());

        worker(Map.of("type", "webhook", "url", receiver.url())).drain();

        assertAllEventsAre(receiver.requests().stream().map(Request::body).toList());
    }

    @Test
    void kafkaGetsEachByteForByteAndATombstoneUnderTheSameKey() {
        KafkaBroker broker = KafkaBroker.shared();
        broker.createTopic(db.name(), 2, Map.of());
        SteppedWorker worker =
                worker(Map.of("type", "kafka", "bootstrap_servers", broker.address(), "topic", db.name()));

        worker.drain();
        List<ConsumerRecord<String, String>> inserts = broker.records(db.name());
        assertAllEventsAre(inserts.stream().map(ConsumerRecord::value).toList());

        db.run("TRUNCATE " + String.join(", ", TABLES));
        worker.drain();
        assertThat(broker.records(db.name()).stream()
                        .filter(record -> record.value() == null)
                        .map(ConsumerRecord::key))
                .containsExactlyInAnyOrderElementsOf(
                        inserts.stream().map(ConsumerRecord::key).toList());
    }

    @Test
    void openSearchStoresAllButDuplicateKeysAndDeepNesting() {
        SearchNode node = SearchNode.shared();
        String indexes = db.name() + "-*";
        node.call(
                "PUT",
                "/_index_template/" + db.name(),
                "{\"index_patterns\":[\"" + indexes + "\"],\"template\":{\"mappings\":{\"dynamic\":false}}}");
        db.closeLater(() -> node.call("DELETE", "/" + indexes, ""));
        SteppedWorker worker = worker(
                Map.of("type", "opensearch", "url", node.url(), "index", db.name() + "-{table}", "create_index", true));

        worker.drain();

        List<String> refused = db.lines("SELECT key->>'id' FROM rowpost.events WHERE status <> 'processed'");
        assertThat(refused).containsExactlyInAnyOrder("101", "102");
        assertThat(node.count(indexes, "{\"match_all\":{}}")).isEqualTo(handed.size() - refused.size());
        String stored = node.text("GET", "/" + indexes + "/_search?size=100", "");
        assertThat(handed)
                .filteredOn(event -> !refused.contains(event.keyText()))
                .allSatisfy(event -> assertThat(stored)
                        .contains(Objects.requireNonNull(event.after()).json()));

        db.run("TRUNCATE " + String.join(", ", TABLES));
        worker.drain();
        assertThat(node.count(indexes, "{\"match_all\":{}}")).isZero();
    }

    private void assertAllEventsAre(List<String> received) {
        assertThat(received)
                .hasSize((int) db.number("SELECT count(*) FROM rowpost.events"))
                .containsExactlyInAnyOrderElementsOf(
                        handed.stream().map(Event::json).distinct().toList());
        assertThat(String.join("\n", received)).contains("\"big\":9007199254740993", "\"exact\":1.500", "한국어 🫖");
    }

    private SteppedWorker worker(Map<String, Object> options) {
        Sink watched = new WatchedSink(Workers.sink(options), (sink, batch) -> {
            handed.addAll(batch.events());
            sink.deliver(batch);
        });
        return Workers.open(db, "q", watched);
    }
}
