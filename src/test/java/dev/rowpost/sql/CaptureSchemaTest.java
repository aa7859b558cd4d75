package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class CaptureSchemaTest {
    private static final String PROBLEMS = "SELECT problem FROM rowpost.problems";

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated().run("""
            SELECT rowpost.create_queue('q');
            CREATE TABLE a (id int PRIMARY KEY, secret text); CREATE TABLE "B b" (code text NOT NULL UNIQUE)""");

    @Test
    void capturesWhatItCanAndSaysWhyNotTheRest() {
        db.run("""
                SELECT rowpost.capture('q', 'a', except_columns => '{secret}');
                CREATE TABLE keyless (line text); CREATE TABLE skipped (id int PRIMARY KEY);
                CREATE TABLE p (id int PRIMARY KEY) PARTITION BY LIST (id); CREATE TABLE p1 PARTITION OF p DEFAULT;
                CREATE TABLE r (id int) PARTITION BY LIST (id); CREATE TABLE r1 PARTITION OF r (PRIMARY KEY (id)) DEFAULT""");

        assertThat(
                        db.lines(
                                "SELECT source, captured, split_part(reason, '. ', 1) FROM rowpost.capture_schema('q', 'public', '{public.skipped}', follow => false)"))
                .containsExactlyInAnyOrder(
                        "public.a|t|it was captured already",
                        "public.\"B b\"|t|",
                        "public.p|t|",
                        "public.r1|t|",
                        "public.keyless|t|",
                        "public.r|f|it has no key, so its partitions are captured by themselves",
                        "public.skipped|f|it is in except_tables");
        assertThat(db.lines("SELECT except_columns FROM rowpost.captures WHERE source = 'public.a'"))
                .containsExactly("{secret}");

        db.run("CREATE TABLE bare (line text)");
        assertThat(db.lines(PROBLEMS))
                .singleElement()
                .asString()
                .contains(
                        "public.bare is neither captured nor excepted",
                        "To send it with no key: SELECT rowpost.capture('q', 'public.bare');");
        db.run(db.text("SELECT fix FROM rowpost.problems"));
        assertThat(db.lines(PROBLEMS)).isEmpty();

        db.run("CREATE TABLE later (id int PRIMARY KEY)");
        assertThat(db.lines(PROBLEMS)).singleElement().asString().contains("public.later");
        db.run(db.text("SELECT fix FROM rowpost.problems"));
        assertThat(db.lines(PROBLEMS)).isEmpty();
        assertThat(db.lines("SELECT source FROM rowpost.captures"))
                .contains("public.later")
                .doesNotContain("public.skipped");
    }

    @Test
    void refusesAnUnknownSchemaOrException() {
        assertThatThrownBy(() -> db.run("SELECT rowpost.capture_schema('q', 'rowpost')"))
                .hasMessageContaining("no schema 'rowpost'");
        assertThatThrownBy(() -> db.run("SELECT rowpost.capture_schema('q', 'public', '{aa}')"))
                .hasMessageContaining("no table 'aa'");
    }

    @Test
    void neverDeadlocksWithAWriterThatTakesTheTablesInAnotherOrder() {
        Session writer = db.session().run("BEGIN; INSERT INTO a VALUES (1)");
        Session admin = db.session();
        CompletableFuture<?> capture =
                CompletableFuture.runAsync(() -> admin.run("SELECT rowpost.capture_schema('q', 'public')"));
        await().pollInterval(Duration.ofMillis(10))
                .until(() ->
                        db.number("SELECT count(*) FROM pg_locks WHERE relation = 'a'::regclass AND NOT granted") > 0);

        writer.run("INSERT INTO \"B b\" VALUES ('x'); COMMIT");
        capture.join();

        assertThat(db.number("SELECT count(*) FROM rowpost.captures")).isEqualTo(2);
    }
}
