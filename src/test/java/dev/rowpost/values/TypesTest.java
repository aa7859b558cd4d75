package dev.rowpost.values;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** For every type the write succeeds, the copy is exact, and the JSON is as documented, whoever writes and delivers. */
class TypesTest {
    private static final String MOOD = "CREATE TYPE mood AS ENUM ('1', 'so, \"so\"', 'NULL')";
    private static final String TYPES = """
            CREATE DOMAIN price AS numeric(9, 2) CHECK (VALUE > 0);
            CREATE DOMAIN prices AS price[];
            CREATE DOMAIN document AS jsonb;
            CREATE TYPE pair AS (n bigint, gone int, "the ""text""\" text);
            ALTER TYPE pair DROP ATTRIBUTE gone;
            CREATE TYPE nest AS (pairs pair[], doc document, at timestamptz);
            CREATE TYPE nothing AS ();
            CREATE TYPE public.int4 AS ENUM ('1')""";
    private static final List<String> ODD_SETTINGS = List.of(
            "extra_float_digits = -3",
            "IntervalStyle = sql_standard",
            "TimeZone = 'Asia/Kolkata'",
            "bytea_output = escape",
            "xmloption = document",
            "search_path = trap, pg_catalog");

    @AutoClose
    private final Feed feed;

    TypesTest(@TempDir Path folder) {
        feed = new Feed(folder);
    }

    private SampleTable builtIn() throws IOException {
        feed.copy.run(MOOD);
        feed.source.run(MOOD).run(TYPES);
        String hstore =
                feed.source.text("SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'hstore'");
        return new SampleTable(
                feed,
                Sample.read("built-in.txt").stream()
                        .map(s -> new Sample(
                                s.type().replace("public.hstore", hstore + ".hstore"), s.sql(), s.json(), s.quoted()))
                        .toList());
    }

    @Test
    void intoACopyWithTheSameTypes() throws IOException {
        feed.copy.run(TYPES).run("CREATE EXTENSION hstore");
        SampleTable table = builtIn();
        feed.source.run(table.writes());
        feed.deliver();
        table.assertDelivered(0);
    }

    @Test
    void byBackfillIntoACopyWithoutTheUsersTypes() throws IOException {
        SampleTable table = builtIn();
        feed.source.run(table.writes());
        feed.deliver().copy.run("TRUNCATE t");
        feed.source.run("SELECT rowpost.backfill(queue) FROM rowpost.queues");
        feed.deliver();
        table.assertDelivered(2);
    }

    @Test
    void fromAWriterWithOddSettings() throws IOException {
        SampleTable table = builtIn();
        feed.source.run("""
                CREATE SCHEMA trap;
                CREATE FUNCTION trap.clock_timestamp() RETURNS timestamptz LANGUAGE sql AS 'SELECT NULL::timestamptz';
                CREATE FUNCTION trap.hstore(t) RETURNS text LANGUAGE sql AS 'SELECT NULL';
                CREATE DOMAIN trap.bigint AS text""");
        Session writer = feed.source.session();
        ODD_SETTINGS.forEach(setting -> writer.run("SET " + setting));
        // The driver hangs up on a DateStyle that outlasts a statement.
        writer.run("DO $do$ BEGIN SET LOCAL DateStyle = 'SQL, DMY'; " + table.writes() + " END $do$");
        feed.deliver();
        table.assertDelivered(0);
    }

    @Test
    void betweenDatabasesWithOddDefaults() throws IOException {
        SampleTable table = builtIn();
        feed.source.run(table.writes()).run("SELECT rowpost.backfill(queue) FROM rowpost.queues");
        for (TestDatabase db : List.of(feed.source, feed.copy)) {
            String alter = "ALTER DATABASE " + db.name() + " SET ";
            ODD_SETTINGS.forEach(setting -> db.run(alter + setting));
            db.run(alter + "DateStyle = 'SQL, DMY'").run(alter + "array_nulls = off");
            db.run(alter + "standard_conforming_strings = off");
        }
        feed.deliver();
        table.assertDelivered(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"tr", "ar"}) // One has a dotless i, and the other its own digits.
    void byAWorkerInAnotherZoneAndLocale(String language) throws IOException {
        SampleTable table = builtIn();
        feed.source.run(table.writes()).run("SELECT rowpost.backfill(queue) FROM rowpost.queues");
        feed.deliverInJvm(List.of(
                "-Duser.timezone=Pacific/Chatham",
                "-Duser.language=" + language,
                "-Duser.country=EG",
                "-Dfile.encoding=ISO-8859-1"));
        table.assertDelivered(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgis", "vector"})
    void ofAnExtension(String extension) throws IOException {
        assumeTrue(
                feed.source.number("SELECT count(*) FROM pg_available_extensions WHERE name = ?", extension) > 0,
                extension + " is not installed");
        feed.source.superuser().run("CREATE EXTENSION " + extension);
        feed.copy.superuser().run("CREATE EXTENSION " + extension);
        SampleTable table = new SampleTable(feed, Sample.read(extension + ".txt"));
        feed.source.run(table.writes()).run("SELECT rowpost.backfill(queue) FROM rowpost.queues");
        feed.deliver();
        table.assertDelivered(2);
        feed.assertCopyHas(
                "SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 't'::regclass ORDER BY attnum");
    }

    @Test
    void randomIntervalsTimesAndBytesAgreeWithTheServersOwnForms() throws IOException {
        feed.table("id int PRIMARY KEY, i interval, z timestamptz, b bytea, s text")
                .source
                .run("""
                SELECT setseed(0.5);
                CREATE FUNCTION pg_temp.any_to(most float8) RETURNS int LANGUAGE sql
                    AS 'SELECT (random() - 0.5) * 2 * most * round(random())';
                INSERT INTO t SELECT n,
                    make_interval(0, pg_temp.any_to(30), 0, pg_temp.any_to(3), pg_temp.any_to(200), pg_temp.any_to(70),
                        pg_temp.any_to(1e5) / 10 ^ (n % 7)),
                    to_timestamp(round((random() * 1e10)::numeric, n % 7)),
                    substr(convert_to(repeat(md5(n::text), 700), 'UTF8'), 1, n * n / 13),
                    (SELECT string_agg(chr(1 + (random() ^ 3 * 300)::int), '') FROM generate_series(1, n))
                FROM generate_series(1, 500) n""");
        feed.deliver().assertCopyIsExact();
        List<String> expected =
                feed.source.session().run("SET IntervalStyle = iso_8601").lines("""
                SELECT format('"after":{"id":%s,"i":"%s","z":"%s","b":"%s","s":%s}', id, i,
                    to_char(z AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'),
                    translate(encode(b, 'base64'), E'\\n', ''), to_json(s)) FROM t ORDER BY id""");
        assertThat(feed.lines("plain"))
                .zipSatisfy(expected, (line, after) -> assertThat(line).contains(after));
    }
}
