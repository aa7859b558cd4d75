package dev.rowpost.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class CutoverCommandTest {
    private static final String PRODUCTS =
            "CREATE TABLE products (id int PRIMARY KEY, name text NOT NULL DEFAULT 'row-data')";

    @AutoClose
    private final Shop shop = new Shop();

    @AutoClose
    private final TestDatabase target = TestDatabase.empty();

    private void configure(String options) {
        shop.configure("queues: {q: {sink: {type: postgres, url: '" + target.url() + "', " + options + "}}}");
    }

    private void deliver() {
        shop.run("run", "--until-idle").succeeded();
    }

    @Test
    void listsStatementsThatGiveACreatedCopyAllThatItLacks() throws IOException {
        configure("create_tables: true");
        shop.insert(1, 3)
                .db
                .run(Files.readString(MovePageTest.SCHEMA))
                .run("SELECT rowpost.capture_schema('q', 'public'); SELECT rowpost.backfill('q')");
        deliver();

        JsonNode lacking = shop.run("cutover", "q", "--json").succeeded().json().get("lacking");
        assertThat(lacking.toString())
                .contains("book_title", "branch_head_fkey", "SET DEFAULT", "AS IDENTITY", "CREATE TRIGGER touch");
        lacking.forEach(sql -> target.run(sql.asString()));

        assertThat(shop.run("cutover", "q", "--json").succeeded().json().get("lacking"))
                .isEmpty();
        assertThat(target.text("INSERT INTO member (branch) VALUES (1) RETURNING id, standing, nextval('ticket')"))
                .isEqualTo("401|new|-3");
        assertThat(target.text("INSERT INTO branch (name, head) VALUES ('new', 1) RETURNING id"))
                .isEqualTo("4");
    }

    @Test
    void namesWhatWouldBeLostUntilTheTargetHasIt() {
        String others =
                "; CREATE SCHEMA side; CREATE TABLE side.log (line text); CREATE MATERIALIZED VIEW total AS SELECT count(*) FROM products";
        configure("");
        target.run(PRODUCTS + others);
        shop.insert(1, 3).db.run(others + "; INSERT INTO side.log VALUES ('a'); SELECT lo_from_bytea(7777, 'abc')");
        deliver();

        assertThat(shop.run("cutover", "q").exited(Exit.FOUND).out())
                .contains("side.log isn't captured", "large objects", "REFRESH MATERIALIZED VIEW", "3 problems");
        shop.run(
                        "cutover",
                        "q",
                        "--leave-behind",
                        "side",
                        "--leave-behind",
                        "large-objects",
                        "--leave-behind",
                        "public.total")
                .succeeded();
        assertThat(shop.run("cutover", "q", "--leave-behind", "sid").complaint(Exit.MISTAKE))
                .contains("has no sid");

        target.run(
                "INSERT INTO side.log VALUES ('b'); SELECT lo_from_bytea(7777, 'abd'); REFRESH MATERIALIZED VIEW total");
        assertThat(shop.run("cutover", "q").exited(Exit.FOUND).out()).contains("2 problems");
        target.run("UPDATE side.log SET line = 'a'; SELECT lo_put(7777, 2, 'c')");
        shop.run("cutover", "q").succeeded();

        shop.db.run("SELECT rowpost.capture('q', 'products', filter => 'id > 0', replace => true)");
        assertThat(shop.run("cutover", "q").exited(Exit.FOUND).out()).contains("leaves out rows");
    }

    @Test
    void namesATableOfTheUserInSchemaRowpost() {
        configure("");
        target.run(PRODUCTS);
        shop.db.run("CREATE TABLE rowpost.failed_backup AS SELECT 1 AS id");

        assertThat(shop.run("cutover", "q").exited(Exit.FOUND).out())
                .contains("rowpost.failed_backup isn't captured", "1 problem")
                .doesNotContain("rowpost.capture(");
        shop.run("cutover", "q", "--leave-behind", "rowpost.failed_backup").succeeded();
    }

    @Test
    void namesTheUsersDataInTheRelationsOfAnExtension() {
        assumeTrue(
                target.number("SELECT count(*) FROM pg_available_extensions WHERE name = 'postgis_topology'") > 0,
                "postgis is not installed");
        String extensions = """
                CREATE EXTENSION postgis_topology CASCADE;
                GRANT USAGE ON SCHEMA topology TO PUBLIC; GRANT SELECT ON ALL TABLES IN SCHEMA topology TO PUBLIC;
                GRANT SELECT ON ALL SEQUENCES IN SCHEMA topology TO PUBLIC""";
        String data = "INSERT INTO spatial_ref_sys (srid) VALUES (990001); SELECT nextval('topology.topology_id_seq')";
        configure("");
        Session from = shop.db.superuser().run(extensions);
        // Another version of the extension brings other rows.
        Session to =
                target.run(PRODUCTS).superuser().run(extensions + "; DELETE FROM spatial_ref_sys WHERE srid = 2000");
        shop.run("cutover", "q").succeeded();

        from.run(data);
        assertThat(shop.run("cutover", "q").exited(Exit.FOUND).out())
                .contains("public.spatial_ref_sys", "topology.topology_id_seq", "2 problems");
        shop.run("cutover", "q", "--leave-behind", "public.spatial_ref_sys", "--leave-behind", "topology")
                .succeeded();

        to.run(data);
        shop.run("cutover", "q").succeeded();
    }

    @Test
    void listsANotNullConstraintThatIsNotValidAsSuch() {
        assumeTrue(target.version() >= 18, "NOT NULL can't be NOT VALID before 18");
        configure("");
        target.run(PRODUCTS + "; ALTER TABLE products ADD note text");
        shop.db.run("ALTER TABLE products ADD note text");
        shop.insert(1, 1).db.run("ALTER TABLE products ADD NOT NULL note NOT VALID");
        deliver();

        JsonNode lacking = shop.run("cutover", "q", "--json").succeeded().json().get("lacking");
        assertThat(lacking).hasSize(1);
        target.run(lacking.get(0).asString());
        assertThat(shop.run("cutover", "q", "--json").succeeded().json().get("lacking"))
                .isEmpty();
    }

    @Test
    void refusesWhileEventsWaitARowDiffersOrTheSourceIsWritten() {
        configure("");
        target.run(PRODUCTS);
        shop.insert(1, 3);
        assertThat(shop.run("cutover", "q", "--wait", "1ms").complaint(Exit.UNFINISHED))
                .contains("3 undelivered events");
        deliver();

        Session writer = shop.db.session().run("BEGIN; INSERT INTO products VALUES (4)");
        assertThat(shop.run("cutover", "q").exited(Exit.FOUND).out()).contains("an open transaction has written");
        writer.run("ROLLBACK");

        // The cut-over stops at the copy's lock, after it has found the queue empty.
        Session lock = target.session().run("BEGIN; LOCK products");
        Cli cutover = shop.start("cutover", "q", "--json");
        await().until(() -> target.number(
                        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
                > 0);
        shop.db.run("INSERT INTO products VALUES (5); DELETE FROM products WHERE id = 5");
        lock.run("COMMIT");
        assertThat(cutover.exited(Exit.FOUND).out()).contains("the source changed");

        deliver();
        target.run("DELETE FROM products WHERE id = 1");
        assertThat(shop.run("cutover", "q").exited(Exit.FOUND).out()).contains("differs in 1 row");
    }

    @Test
    void aViewsLastDocumentIsNoWriteToTheSource() {
        configure("create_tables: true");
        shop.insert(1, 3)
                .db
                .run("CREATE VIEW doc AS SELECT id, name FROM products")
                .run("SELECT rowpost.capture_view('q', 'doc', '{id}'), rowpost.backfill('q')");
        deliver();
        shop.db.run("UPDATE products SET name = 'new' WHERE id = 1; DELETE FROM rowpost._pending_1");
        target.run("UPDATE products SET name = 'new' WHERE id = 1; UPDATE doc SET name = 'new' WHERE id = 1");

        // The cut-over stops just before it counts. Meanwhile this session does a worker's steps.
        Session worker = shop.db.session().run("BEGIN; LOCK rowpost._segment");
        Cli cutover = shop.start("cutover", "q");
        await().until(() -> shop.db.number(
                        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
                > 0);
        worker.run("SELECT rowpost._link_step(capture_id, id, 10) FROM rowpost._link")
                .run("SELECT rowpost._build_step(capture_id, 10, 10) FROM rowpost._view")
                .run("DELETE FROM rowpost._pending_1; COMMIT");

        assertThat(cutover.succeeded().out()).doesNotContain("the source changed");
    }

    @Test
    void doctorAndVerifyNameWhatMakesTheCopyDifferWithFixesThatRun() {
        String trigger = """
                ; CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.at := clock_timestamp(); RETURN NEW; END';
                CREATE TRIGGER touch BEFORE INSERT OR UPDATE ON products FOR EACH ROW EXECUTE FUNCTION touch()""";
        configure("");
        target.run(PRODUCTS + "; ALTER TABLE products ADD at timestamptz, ADD price numeric(5,2)" + trigger);
        shop.db.run("ALTER TABLE products ADD at timestamptz, ADD price numeric(9,3) DEFAULT 1.234" + trigger);
        shop.insert(1, 3);
        deliver();
        shop.db.run("SELECT rowpost.capture('q', 'products', except_columns => '{name}', replace => true)");

        assertThat(shop.run("verify", "q").exited(Exit.FOUND).out())
                .contains("trigger touch", "numeric(5,2)", "still has values in name");
        for (JsonNode problem :
                shop.run("doctor", "--json").exited(Exit.FOUND).json().get("problems")) {
            if (problem.get("fix").asString().endsWith("-- in the target")) {
                target.run(problem.get("fix").asString());
            }
        }
        shop.start("run");
        shop.run("verify", "q", "--repair").succeeded();
        shop.run("doctor").succeeded();
    }
}
