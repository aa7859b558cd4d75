package dev.rowpost.sink.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.verify.QueueCopy;
import dev.rowpost.worker.SteppedWorker;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Each value goes from a real table to the engine, whose own text of it is compared. */
class ClickHouseValuesTest {
    private static final String FAILS = "fails";

    /** The PostgreSQL type, the ClickHouse type, and then pairs of a value and what ClickHouse prints for it. */
    private static final List<List<String>> CASES = List.of(
            List.of("smallint", "Int16", "-32768", "-32768"),
            List.of("integer", "Int32", "2147483647", "2147483647"),
            List.of("bigint", "Int64", "-9223372036854775808", "-9223372036854775808"),
            List.of("oid", "UInt32", "4294967295", "4294967295"),
            List.of("numeric(9,2)", "Decimal(9, 2)", "-9999999.99", "-9999999.99", "NaN", FAILS),
            List.of(
                    "numeric(30,10)",
                    "Decimal(30, 10)",
                    "-0.5",
                    "-0.5",
                    "-12345678901234567890.0123456789",
                    "-12345678901234567890.0123456789"),
            List.of(
                    "numeric",
                    "Decimal(76, 38)",
                    "-1e-38",
                    "-0." + "0".repeat(37) + "1",
                    "9".repeat(38),
                    "9".repeat(38),
                    "1." + "0".repeat(60),
                    "1",
                    "1e38",
                    FAILS,
                    "1e-39",
                    FAILS,
                    "1e20000",
                    FAILS,
                    "Infinity",
                    FAILS),
            List.of("numeric(100,0)", "String", "1e80", "1" + "0".repeat(80)),
            List.of("real", "Float32", "3.4028235e38", "3.4028235e38", "NaN", "nan", "-0", "-0"),
            List.of(
                    "double precision",
                    "Float64",
                    "0.30000000000000004",
                    "0.30000000000000004",
                    "5e-324",
                    "5e-324",
                    "-Infinity",
                    "-inf"),
            List.of("boolean", "Bool", "t", "true", "f", "false"),
            List.of("uuid", "UUID", "00112233-4455-6677-8899-aabbccddeeff", "00112233-4455-6677-8899-aabbccddeeff"),
            List.of(
                    "date",
                    "Date32",
                    "1900-01-01",
                    "1900-01-01",
                    "2299-12-31",
                    "2299-12-31",
                    "1899-12-31",
                    FAILS,
                    "2300-01-01",
                    FAILS,
                    "2000-01-01 BC",
                    FAILS,
                    "12000-01-01",
                    FAILS,
                    "infinity",
                    FAILS),
            List.of(
                    "timestamptz",
                    "DateTime64(6, 'UTC')",
                    "2026-03-01 01:02:03.000004+02",
                    "2026-02-28 23:02:03.000004",
                    "1969-12-31 23:59:59.5+00",
                    "1969-12-31 23:59:59.500000",
                    "1850-01-01 00:00+00",
                    FAILS,
                    "2000-01-01 00:00+00 BC",
                    FAILS,
                    "-infinity",
                    FAILS),
            List.of(
                    "timestamp(3)",
                    "DateTime64(6, 'UTC')",
                    "1900-01-01",
                    "1900-01-01 00:00:00.000000",
                    "2299-12-31 23:59:59.999",
                    "2299-12-31 23:59:59.999000",
                    "2000-01-01 BC",
                    FAILS),
            List.of("text", "String", "", "", "é\t商'\\N\n\n", "é\t商'\\N\n\n", "x".repeat(70_000), "x".repeat(70_000)),
            List.of("bytea", "String", "\\x41004a", "A\0J"),
            List.of("jsonb", "String", "{\"a\":1.10}", "{\"a\": 1.10}"),
            List.of("interval", "String", "1 mon 2 days", "1 mon 2 days"),
            List.of("box[]", "String", "{(1,1),(0,0);(2,2),(0,0)}", "{(1,1),(0,0);(2,2),(0,0)}"),
            List.of(
                    "integer[]",
                    "Array(Nullable(Int32))",
                    "{1,NULL,-3}",
                    "[1,NULL,-3]",
                    "{}",
                    "[]",
                    "{{1},{2}}",
                    FAILS,
                    "[0:0]={1}",
                    FAILS),
            List.of(
                    "text[]",
                    "Array(Nullable(String))",
                    "{\"NULL\",NULL,\"\",\"a,\\\"}\",\"{\"}",
                    "['NULL',NULL,'','a,\"}','{']",
                    "{{a}}",
                    FAILS),
            List.of(
                    "timestamptz[]",
                    "Array(Nullable(DateTime64(6, 'UTC')))",
                    "{2026-01-01 00:00:00.000001+00}",
                    "['2026-01-01 00:00:00.000001']",
                    "{infinity}",
                    FAILS));

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated();

    @Test
    void eachValueArrivesExactlyOrFailsWithItsColumnsName() throws Exception {
        String table = "\"odd `\\' name\"";
        String columns = IntStream.range(0, CASES.size())
                .mapToObj(i -> "c" + i + " " + CASES.get(i).get(0))
                .collect(Collectors.joining(", "));
        try (Shop shop = new Shop(
                db,
                "CREATE TABLE %s (id serial, \"k `\\'\" text DEFAULT '', %s, PRIMARY KEY (id, \"k `\\'\"))"
                        .formatted(table, columns),
                table)) {
            String copy = "shop." + Sql.name("odd `\\' name");
            List<String> stored = new ArrayList<>();
            List<String> queries = new ArrayList<>();
            List<String> failed = new ArrayList<>();
            for (int i = 0; i < CASES.size(); i++) {
                List<String> one = CASES.get(i);
                for (int at = 2; at < one.size(); at += 2) {
                    String id = db.text(
                            "INSERT INTO %s (c%d) VALUES (?::%s) RETURNING id".formatted(table, i, one.get(0)),
                            one.get(at));
                    if (one.get(at + 1).equals(FAILS)) {
                        failed.add(id + "|the value of column c" + i);
                    } else {
                        String type = one.get(1).startsWith("Array") ? one.get(1) : "Nullable(" + one.get(1) + ")";
                        stored.add(id + "|" + hex(type + " " + one.get(at + 1)));
                        queries.add("id = %s, concat(toTypeName(c%d), ' ', toString(c%d))".formatted(id, i, i));
                    }
                }
            }
            SteppedWorker worker = shop.worker(Map.of());
            worker.drain();

            String query = "SELECT id, lower(hex(multiIf(" + String.join(", ", queries) + ", 'unexpected'))) FROM "
                    + copy + " ORDER BY id";
            assertThat(shop.query(query)).isEqualTo(stored);
            assertThat(
                            db.lines(
                                    "SELECT key ->> 'id', split_part(last_error, ' doesn''t fit', 1) FROM rowpost.events WHERE status = 'failed' ORDER BY id"))
                    .isEqualTo(failed);
            assertThat(shop.query("SELECT count() FROM " + copy + " WHERE c0 IS NOT NULL"))
                    .containsExactly("1");
            assertThat(shop.verify(QueueCopy.Mode.REPORT)).isEqualTo(failed.size());

            failed.forEach(
                    line -> db.run("DELETE FROM " + table + " WHERE id = " + line.substring(0, line.indexOf('|'))));
            worker.drain();
            shop.query("TRUNCATE TABLE shop." + Sql.name("odd `\\' name__rows"));
            db.run("SELECT rowpost.backfill('q')");
            worker.drain();
            assertThat(shop.query(query)).as("after a first load").isEqualTo(stored);
        }
    }

    private static String hex(String text) {
        return HexFormat.of().formatHex(text.getBytes(UTF_8));
    }
}
