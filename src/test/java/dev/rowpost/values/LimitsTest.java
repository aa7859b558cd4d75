package dev.rowpost.values;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Past a limit the write still succeeds, and only its own event fails. */
class LimitsTest {
    @AutoClose
    private final Feed feed;

    LimitsTest(@TempDir Path folder) {
        feed = new Feed(folder);
    }

    private static String nested(int levels) {
        return "[".repeat(levels) + "]".repeat(levels);
    }

    @Test
    void jsonNestsTenThousandLevels() throws IOException {
        String wide = "[" + "[],".repeat(20_000) + "\"" + "[".repeat(20_000) + "\"]";
        feed.table("id int PRIMARY KEY, j json, b jsonb");
        feed.source.run(
                "INSERT INTO t VALUES (1, ?::json, ?::jsonb), (2, ?::json, NULL)", nested(10_000), nested(5_000), wide);
        feed.deliver().assertCopyIsExact();
        assertThat(feed.lines("plain"))
                .satisfiesExactly(
                        line -> assertThat(line).contains("\"j\":" + nested(10_000) + ",\"b\":" + nested(5_000) + "}"),
                        line -> assertThat(line).contains("\"j\":" + wide + ","));
    }

    @Test
    void deeperJsonFailsWhereJsonIsMade() throws IOException {
        feed.table("id int PRIMARY KEY, j json, a json[]");
        feed.source
                .run(
                        "INSERT INTO t VALUES (1, ?::json, NULL), (2, '1', NULL), (3, NULL, ARRAY[?::json])",
                        nested(10_001),
                        nested(10_002))
                .run("SELECT rowpost.emit('plain', 'deep', 'k', ?::jsonb)", nested(10_003));
        feed.deliver().assertCopyIsExact();
        assertThat(feed.changes()).containsExactly("'c','key':{'id':2},'before':null,'after':{'id':2,'j':1,'a':null}");
        assertThat(feed.undelivered())
                .filteredOn(event -> event.startsWith("plain"))
                .containsExactly(
                        "plain|failed|The JSON in \"j\" is nested 10001 levels deep, and the limit is 10000",
                        "plain|failed|The JSON in \"a\" is nested 10002 levels deep, and the limit is 10000",
                        "plain|failed|The JSON in \"payload\" is nested 10003 levels deep, and the limit is 10000");
    }

    @Test
    void sixtyMegabytesFailInASmallHeapAndPassInOneOfThriceTheSize() throws IOException {
        feed.source.run("SELECT rowpost.drop_queue('quoted')");
        feed.table("id int PRIMARY KEY, v text").source.run("""
                INSERT INTO t SELECT n, repeat(E'one line of "text" é\\t\\\\ with escapes...\\n', CASE n WHEN 50 THEN 1500000 ELSE 1 END)
                FROM generate_series(1, 100) n""");
        feed.deliverInJvm(List.of("-Xmx64m"), "copy", "plain");
        feed.assertCopyHas("SELECT * FROM t WHERE id <> 50 ORDER BY id");
        assertThat(feed.source.lines("SELECT last_error FROM rowpost._all_events WHERE status = 'failed'"))
                .hasSize(2)
                .allMatch(error -> error.matches("the event has 600\\d{5} bytes, .*-Xmx.*"));

        feed.source.run("SELECT rowpost.requeue(queue) FROM rowpost.queues");
        feed.deliverInJvm(List.of("-Xmx192m", "-XX:+ExitOnOutOfMemoryError"), "copy", "plain");
        feed.assertCopyHas("SELECT id, md5(v) FROM t ORDER BY id");
        List<String> lines = feed.lines("plain");
        assertThat(lines).hasSize(100);
        String value = "one line of \\\"text\\\" é\\t\\\\ with escapes...\\n".repeat(1_500_000);
        assertThat(lines.get(49).contains("\"v\":\"" + value + "\"}"))
                .as("the value is whole")
                .isTrue();
    }

    @Test
    void valuesLargerThanTheBufferKeepTheirTypes() throws IOException {
        feed.table("id int PRIMARY KEY, n numeric, a text[], j jsonb[]").source.run("""
                INSERT INTO t SELECT 1, repeat('9', 100000)::numeric, array_fill('a"b'::text, '{30000}'),
                    ARRAY[to_jsonb(array_fill('a"b'::text, '{30000}'))]""");
        feed.deliver().assertCopyIsExact();
        String array = "[" + "\"a\\\"b\",".repeat(29_999) + "\"a\\\"b\"]";
        String rest = ",\"a\":" + array + ",\"j\":[" + array + "]}";
        assertThat(feed.lines("plain")).singleElement().asString().contains("\"n\":" + "9".repeat(100_000) + rest);
        assertThat(feed.lines("quoted"))
                .singleElement()
                .asString()
                .contains("\"n\":\"" + "9".repeat(100_000) + "\"" + rest);
    }
}
