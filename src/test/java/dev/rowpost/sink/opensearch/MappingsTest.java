package dev.rowpost.sink.opensearch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.rowpost.api.Sink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.verify.QueueCopy;
import dev.rowpost.verify.VerifyOptions;
import dev.rowpost.worker.SteppedWorker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What a real database's rows become in a real index. */
class MappingsTest {
    @AutoClose
    private final SearchFixture index = new SearchFixture();

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated().run("SELECT rowpost.create_queue('q')");

    private final Sink sink = index.sink(Map.of("create_index", true));
    private final SteppedWorker worker = Workers.open(db, "q", sink);

    @Test
    void noValueDependsOnTheRowThatCameFirst() throws Exception {
        deliver(
                "price numeric, note text, day date, tags jsonb",
                "10, '2026-01-01', '2026-01-01', '{\"n\": 1, \"s\": \"2026-01-01\"}'");
        insert("12.5, 'hello', 'infinity', '{\"n\": 1.5, \"s\": \"hello\"}'", "'NaN', NULL, NULL, NULL");
        db.run("ALTER TABLE t ADD weight real[]");
        insert("NULL, NULL, NULL, NULL, '{1}'", "NULL, NULL, NULL, NULL, '{1.5}'");

        assertThat(Stream.of(
                        "price\":{\"gt\":12}",
                        "tags.n\":{\"gt\":1.2}",
                        "weight\":{\"gt\":1.2}",
                        "day\":{\"lt\":\"2026-02-01\"}"))
                .allMatch(range -> count("{\"range\":{\"" + range + "}}") == 1);
        assertThat(count("{\"match\":{\"note\":\"hello\"}}")).isOne();
        assertVerifies("q", sink);
    }

    @Test
    void theUsersTemplateWins() {
        index.node.call("PUT", "/_index_template/" + index.name, """
                {"index_patterns": ["%s"], "template": {"mappings": {"properties": {"note": {"type": "keyword"}}}}}""".formatted(index.name));
        deliver("price numeric, note text", "10, 'a'");
        JsonNode fields =
                index.node.call("GET", "/" + index.name + "/_mapping", "").findPath("properties");
        assertThat(List.of(
                        fields.at("/note/type").asString(),
                        fields.at("/price/type").asString()))
                .containsExactly("keyword", "double");
    }

    @Test
    void eventsWaitAtTheLimitOfFields() {
        deliver("tags jsonb", "(SELECT jsonb_object_agg('k' || n, n) FROM generate_series(1, 1100) n)");
        assertThat(db.lines("SELECT problem FROM rowpost.problems"))
                .singleElement()
                .asString()
                .contains("limit of 1000 fields", "flat_object");
        assertThat(db.text("SELECT pending, failed FROM rowpost.queues")).isEqualTo("1|0");
    }

    @Test
    void vectorsAndGeometriesGetTheFormsOfTheirFields() throws Exception {
        assumeTrue(
                db.number("SELECT count(*) FROM pg_available_extensions WHERE name IN ('vector', 'postgis')") == 2,
                "needs pgvector and PostGIS");
        db.superuser().run("CREATE EXTENSION vector; CREATE EXTENSION postgis");
        index.create("{\"mappings\":{\"properties\":{\"v\":{\"type\":\"float\"}}}}");
        deliver(
                "v vector(2), unmapped vector(1), place geography(PointZ)",
                "'[0.5,1e-20]', '[1]', 'POINT(2.35 48.85 30)'");
        insert("NULL, NULL, 'POINT Z EMPTY'");

        assertThat(index.documents().get("1"))
                .contains("\"v\":[0.5,1E-20]", "\"unmapped\":\"[1]\"", "\"place\":[2.35,48.85]");
        assertThat(count("{\"geo_distance\":{\"distance\":\"1km\",\"place\":{\"lat\":48.85,\"lon\":2.35}}}"))
                .isOne();
        assertVerifies("q", sink);

        // The tests' node has no module for shapes, so they are held against PostGIS's own GeoJSON.
        for (String shape : List.of(
                "SRID=4326;MULTIPOINT(1.5 2.5,3.5 4.5)",
                "GEOMETRYCOLLECTION(MULTIPOLYGON(((0.5 0.5,4.5 0.5,4.5 4.5,0.5 0.5))),LINESTRING(5.5 5.5,6.5 6.5))")) {
            assertThat(Geometries.shape(db.text("SELECT ST_Force4D(?::geometry)", shape))
                            .toString())
                    .isEqualTo(db.text("SELECT ST_AsGeoJSON(?::geometry)", shape));
        }
    }

    @Test
    void verifyReadsTheKeyOfAHashedId() throws Exception {
        db.run("""
                CREATE TABLE t (name text, at timestamptz, local timestamp(3), flag boolean, tag bytea, PRIMARY KEY (name, at, local, flag, tag));
                SELECT rowpost.capture('q', 't');
                INSERT INTO t VALUES (repeat('x', 600), '2026-01-01 10:00:00.12+00', '2026-01-01 10:00', true, '\\xff')""");
        worker.drain();
        assertVerifies("q", sink);
    }

    /** The page's steps, with a write during each. */
    @Test
    void theManualsRecipeChangesAMappingWithNoDowntime() throws Exception {
        String recipe = Files.readString(Path.of("docs/sinks/opensearch.md"))
                .split("## Changing a mapping", -1)[1]
                .split("\n## ", -1)[0];
        List<String> sql = Pattern.compile("(?s)```sql\n(.*?)```")
                .matcher(recipe)
                .results()
                .map(block -> block.group(1))
                .toList();
        List<MatchResult> requests = Pattern.compile("curl -X (\\w+) \\$SEARCH_URL(\\S+) --json '(.*)'")
                .matcher(recipe.replace("products", index.name))
                .results()
                .toList();
        index.node.call("PUT", "/" + index.name + "_1", "{\"aliases\":{\"" + index.name + "\":{}}}");
        db.run(
                        "CREATE TABLE products (id int PRIMARY KEY, name text); SELECT rowpost.create_queue('search'), rowpost.capture('search', 'products')")
                .run("INSERT INTO products VALUES (1, 'lamps')");
        SteppedWorker old = Workers.open(db, "search", index.sink(Map.of("index", index.name + "_1")));
        old.drain();

        index.node.call(
                requests.get(0).group(1),
                requests.get(0).group(2),
                requests.get(0).group(3));
        db.run(sql.get(0)).run("INSERT INTO products VALUES (2, 'red lamps')");
        Sink next = index.sink(Map.of("index", index.name + "_2"));
        Workers.open(db, "search_2", next).drain();
        old.drain();
        assertVerifies("search_2", next);
        assertThat(List.of(count("{\"match_all\":{}}"), count("{\"match\":{\"name\":\"lamps\"}}")))
                .containsExactly(2L, 2L);

        index.node.call(
                requests.get(1).group(1),
                requests.get(1).group(2),
                requests.get(1).group(3));
        db.run(sql.get(1));
        assertThat(count("{\"match\":{\"name\":\"lamps\"}}")).isOne();
    }

    private void deliver(String columns, String values) {
        db.run("CREATE TABLE t (id serial PRIMARY KEY, " + columns + "); SELECT rowpost.capture('q', 't')");
        insert(values);
    }

    private void insert(String... rows) {
        for (String values : rows) {
            db.run("INSERT INTO t VALUES (DEFAULT, " + values + ")");
            worker.drain();
        }
    }

    private long count(String query) {
        return index.node.count(index.name, query);
    }

    private void assertVerifies(String queue, Sink copy) throws Exception {
        VerifyOptions options = new VerifyOptions(Duration.ZERO, 20, task -> new VerifyOptions.Meter() {
            @Override
            public void update(long done, long estimate) {}

            @Override
            public void close() {}
        });
        assertThat(new QueueCopy(db.pool(), queue, copy, false).verify(null, QueueCopy.Mode.REPORT, options))
                .isNotEmpty()
                .allMatch(QueueCopy.Result::clean);
    }
}
