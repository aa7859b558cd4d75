package dev.rowpost.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.move.DumpedSchemas;
import dev.rowpost.testing.TestDatabase;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class CutoverSchemaTest {
    @AutoClose
    private final Shop shop = new Shop();

    @AutoClose
    private final TestDatabase target = TestDatabase.empty();

    @AutoClose
    private final DumpedSchemas schemas = new DumpedSchemas();

    @Test
    void afterThePrintedStatementsACreatedCopyHasTheSourcesDump() throws IOException {
        shop.db.run(schemas.script("written.sql"));
        copy("", "public", "Side Line");

        JsonNode first = shop.run("cutover", "q", "--json").exited(Exit.FOUND).json();
        assertThat(first.get("lacking").toString())
                .contains("CREATE POLICY own", "ENABLE ROW LEVEL SECURITY", "PARTITION BY RANGE", "COLLATE");
        first.get("lacking").forEach(sql -> target.run(sql.asString()));

        assertThat(DumpedSchemas.difference(schemas.dump(shop.db), schemas.dump(target)))
                .isEmpty();
        assertNothingDiffers();
        assertThat(target.text("INSERT INTO account (level) VALUES (2) RETURNING id, double"))
                .isEqualTo("12|4");
    }

    @Test
    void aMissingPolicyIsAProblemUntilItIsCreatedOrAccepted() {
        shop.db.run(
                "ALTER TABLE products ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON products USING (name = current_user)");
        shop.insert(1, 1);
        copy("", "public");

        assertThat(shop.run("cutover", "q").exited(Exit.FOUND).out())
                .contains("lacks the policy own on public.products", "lacks the row security of table public.products")
                .doesNotContain("is exact");
        shop.run("cutover", "q", "--leave-behind", "public.products").exited(Exit.FOUND);
        runStatements("--leave-behind", "schema-differences");
        assertNothingDiffers();
    }

    @Test
    void thePrintedTextKeepsAFunctionsTabsAndLeavesTheCopyOfAViewAlone() {
        shop.db
                .run("CREATE FUNCTION one() RETURNS int LANGUAGE sql AS E'-- $$\\r\\n\\tSELECT 1'")
                .run("CREATE VIEW doc AS SELECT id FROM products; SELECT rowpost.capture_view('q', 'doc', '{id}')");
        copy("", "public");

        String printed = shop.run("cutover", "q").succeeded().out();
        assertThat(printed)
                .contains("view public.doc is another kind of relation")
                .doesNotContain("doc_pkey");
        printed.lines().filter(line -> line.endsWith(";")).forEach(target::run);

        assertThat(shop.run("cutover", "q", "--json").succeeded().json().get("lacking"))
                .isEmpty();
    }

    @Test
    void copiesWithOtherNamesGetTheirStatements() {
        shop.insert(1, 1).db.run("""
                CREATE TABLE sale (id int GENERATED ALWAYS AS IDENTITY, n serial, product int REFERENCES products, PRIMARY KEY (id)) PARTITION BY HASH (id);
                CREATE TABLE sale_0 PARTITION OF sale FOR VALUES WITH (MODULUS 1, REMAINDER 0);
                CREATE INDEX by_product ON sale (product); COMMENT ON INDEX by_product IS 'a';
                INSERT INTO sale (product) VALUES (1)""");
        copy(", tables: {public.products: mirror.goods, public.sale: mirror.sold}", "public");

        shop.db.run("CREATE SCHEMA mirror");
        runStatements();

        assertNothingDiffers();
        assertThat(target.text("INSERT INTO mirror.sold (product) VALUES (1) RETURNING id, n, tableoid::regclass"))
                .isEqualTo("2|2|mirror.sold_sale_0");
    }

    @Test
    void aNarrowerColumnIsADifferenceOnlyWhereAValueLostSomething() {
        shop.configure("queues: {q: {sink: {type: postgres, url: '" + target.url() + "'}}}");
        target.run("CREATE TABLE products (id bigint PRIMARY KEY, name name, at date, price float8)");
        shop.db
                .run("ALTER TABLE products ADD at timestamp, ADD price numeric")
                .run("INSERT INTO products VALUES (1, 'short', '2026-01-01', 1.50)");
        shop.run("run", "--until-idle").succeeded();
        shop.run("verify", "q").succeeded();
        shop.run("cutover", "q").succeeded();

        shop.db.run("INSERT INTO products VALUES (2, repeat('long', 20), '2026-01-01 10:00', 0.12345678901234567890)");
        shop.run("run", "--until-idle").succeeded();
        assertThat(shop.run("verify", "q").exited(Exit.FOUND).out())
                .contains("id=2  in name, at, price", "ALTER \"name\" TYPE text");
        assertThat(shop.run("cutover", "q").exited(Exit.FOUND).out()).contains("differs in 1 row");
    }

    /** With "id" last, the table is rebuilt. */
    @ParameterizedTest
    @ValueSource(strings = {"id bigint PRIMARY KEY, %s", "%s, id bigint PRIMARY KEY"})
    void theStatementsThatChangeAColumnsTypeKeepItsValues(String layout) {
        shop.configure("queues: {q: {sink: {type: postgres, url: '" + target.url() + "'}}}");
        target.run("CREATE TABLE products (" + layout.formatted("""
                name char(9), local timestamptz, instant timestamp, share real, shares real[], exact float8, big float8,
                "Flag::x" boolean, host inet, whole numeric(9,2)""") + ")");
        shop.db.run("""
                ALTER TABLE products ADD local timestamp, ADD instant timestamptz, ADD share float8, ADD shares float8[], ADD exact numeric,
                    ADD big bigint, ADD "Flag::x" text, ADD host text, ADD whole int;
                INSERT INTO products VALUES
                    (1, 'ab', '2026-01-01 10:00', '2026-01-01 10:00+00', 0.1, '{0.1}', 0.30000000000000004, 1e15, 't', '10.0.0.1', 7);
                INSERT INTO products VALUES (2)""");
        shop.run("run", "--until-idle").succeeded();
        target.run("SET TimeZone = 'America/New_York'");

        runStatements();

        assertNothingDiffers();
    }

    private void copy(String options, String... names) {
        shop.configure("queues: {q: {sink: {type: postgres, url: '" + target.url() + "', create_tables: true" + options
                + "}}}");
        shop.db.run("INSERT INTO products VALUES (99)");
        for (String schema : names) {
            shop.db.run("SELECT rowpost.capture_schema('q', ?)", schema);
        }
        shop.db.run("SELECT rowpost.backfill('q')");
        shop.run("run", "--until-idle").succeeded();
    }

    private void runStatements(String... options) {
        String[] arguments = Stream.concat(Stream.of("cutover", "q", "--json"), Stream.of(options))
                .toArray(String[]::new);
        shop.run(arguments).succeeded().json().get("lacking").forEach(sql -> target.run(sql.asString()));
    }

    private void assertNothingDiffers() {
        JsonNode report = shop.run("cutover", "q", "--json").succeeded().json();
        assertThat(report.get("lacking")).isEmpty();
        assertThat(report.get("notes")).isEmpty();
    }
}
