package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rowpost.schema.Migrator;
import dev.rowpost.testing.Programs;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Scratch;
import dev.rowpost.tools.Server;
import dev.rowpost.tools.Session;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A publication FOR ALL TABLES has Rowpost's tables too. */
class PublicationTest {
    private static final String QUEUE =
            "CREATE TABLE t (id serial PRIMARY KEY, v text); SELECT rowpost.create_queue('q'), rowpost.capture('q', 't')";

    @AutoClose
    private final Scratch scratch = new Scratch();

    /** The subscriber has the schema as pg_dump gives it, so the capture triggers run there too. */
    @Test
    void aSubscriberGoesOnDuringADumpAndAfter() {
        Path bin = Programs.server();
        Database publisher = new Server(scratch, bin, "fsync=off", "wal_level=logical").postgres();
        Database subscriber = new Server(scratch, bin, "fsync=off").postgres();
        Migrator.migrate(publisher.dataSource());
        publisher.run(QUEUE);
        String schema = scratch.path("schema").toString();
        run(bin.resolve("pg_dump").toString(), "--schema-only", "--format=custom", "--file", schema, publisher.url());
        run(bin.resolve("pg_restore").toString(), "--exit-on-error", "--dbname", subscriber.url(), schema);
        publisher.run("CREATE PUBLICATION everything FOR ALL TABLES");
        subscriber.run("CREATE SUBSCRIPTION s CONNECTION '%s' PUBLICATION everything WITH (copy_data = false)"
                .formatted(publisher.url()));
        assertThat(publisher.text("SELECT string_agg(severity || ': ' || problem, '') FROM rowpost.problems"))
                .startsWith("warning: publication everything has Rowpost's tables");

        try (Session dump = publisher.session().run("BEGIN; LOCK TABLE rowpost._pending_1 IN ACCESS SHARE MODE")) {
            writeAndTidy(publisher);
            writeAndTidy(publisher);
            writeAndTidy(publisher);
            dump.run("COMMIT");
        }
        writeAndTidy(publisher);

        await().until(() -> subscriber.number("SELECT count(*) FROM t") == 2400);
        publisher.run("DELETE FROM t WHERE id = 1");
        await().until(() -> subscriber.number("SELECT count(*) FROM t") == 2399);
    }

    @Test
    void problemsGivesTheFixForAMissingReplicaIdentity() throws Exception {
        try (TestDatabase db = TestDatabase.migrated().run(QUEUE)) {
            Session superuser = db.superuser().run("CREATE PUBLICATION own FOR TABLE t");
            assertThat(db.problems()).isEmpty();

            superuser.run("CREATE PUBLICATION everything FOR ALL TABLES");
            assertThat(db.problems()).as("it has no subscriber").isEmpty();

            db.run("ALTER TABLE rowpost._history_1_1 REPLICA IDENTITY DEFAULT");
            assertThatThrownBy(() -> db.run("DELETE FROM rowpost._history_1")).hasMessageContaining("replica identity");
            db.mend("no replica identity");
            db.run("DELETE FROM rowpost._history_1");
            assertThat(db.problems()).isEmpty();
        }
    }

    /** The DELETE stands for a worker's marks. */
    private static void writeAndTidy(Database publisher) {
        publisher.run("INSERT INTO t (v) SELECT repeat('x', 4000) FROM generate_series(1, 600)");
        publisher.run("DELETE FROM rowpost._pending_1");
        await().until(() -> publisher.text("SELECT rowpost._tidy('q', false)").equals("f"));
    }

    private void run(String... command) {
        scratch.launch(List.of(command), scratch.path("client.log")).succeed();
    }
}
