package dev.rowpost.schema;

import static dev.rowpost.testing.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.tools.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.postgresql.ds.PGSimpleDataSource;

class MigratorTest {
    private static final int CURRENT = SchemaVersion.CURRENT;

    @AutoClose
    private final TestDatabase db = TestDatabase.empty();

    @Test
    void installsOnceAndLeavesTheApplicationsHistoryAlone() throws SQLException {
        db.run("CREATE TABLE products (id int)");
        Flyway.configure().dataSource(db.dataSource()).load().baseline();
        List<String> history = db.lines("TABLE public.flyway_schema_history");

        assertThat(Migrator.migrate(db.dataSource())).isPositive();
        assertThat(new Migrator(db.dataSource()).upgrade()).isEqualTo(new Migrator.Result(CURRENT, CURRENT, 0));

        requireSchema();
        assertThat(db.lines("TABLE public.flyway_schema_history")).isEqualTo(history);
        assertThat(db.number("SELECT max(version::numeric) FROM rowpost.flyway_schema_history"))
                .isEqualTo(CURRENT)
                .isEqualTo(db.number("SELECT version FROM rowpost._installation"));
    }

    @Test
    void twoAtOnceInstallOnceUnderStrictDefaults() {
        Session gate =
                db.session().run("BEGIN; SELECT pg_advisory_xact_lock(" + MigrationTransaction.ADVISORY_LOCK + ")");
        db.run("ALTER DATABASE " + db.name() + " SET default_transaction_isolation = serializable");
        db.run("ALTER DATABASE " + db.name() + " SET lock_timeout = 1");
        CompletableFuture<Migrator.Result> first = inBackground(new Migrator(db.dataSource())::upgrade);
        CompletableFuture<Migrator.Result> second = inBackground(new Migrator(db.dataSource())::upgrade);
        await().until(() -> waitingForLocks() == 2);

        gate.run("COMMIT");

        assertThat(List.of(first.join().before(), second.join().before())).containsExactlyInAnyOrder(0, CURRENT);
    }

    @Test
    void aRoleThatOwnsOnlyAPreparedSchemaCanInstall() {
        String role = TestServer.get().createRole("installer");
        Migrator migrator = new Migrator(db.dataSource(role));
        assertThatThrownBy(migrator::upgrade)
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("permission denied", "CREATE SCHEMA rowpost AUTHORIZATION");

        db.superuser().run("CREATE EXTENSION hstore; CREATE SCHEMA rowpost AUTHORIZATION " + role);

        assertThat(migrator.upgrade().after()).isEqualTo(CURRENT);
        assertThatThrownBy(() -> Migrator.migrate(db.dataSource()))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("belongs to role " + role);
    }

    @Test
    void aRoleThatMayNotCreateHstoreIsToldWhomToAsk() {
        String role = TestServer.get().createRole("installer");
        db.superuser().run("CREATE SCHEMA rowpost AUTHORIZATION " + role);
        Migrator migrator = new Migrator(db.dataSource(role));
        assertThatThrownBy(migrator::upgrade)
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("permission denied", "ask the database's owner", "CREATE EXTENSION hstore");

        db.run("CREATE EXTENSION hstore");

        assertThat(migrator.upgrade().after()).isEqualTo(CURRENT);
    }

    /** The event trigger stands for a managed service, which refuses with this SQLSTATE. */
    @Test
    void aServerThatDoesNotAllowHstoreIsAMistakeToFixAndNotAFailure() {
        db.superuser().run("""
                CREATE FUNCTION refuse() RETURNS event_trigger LANGUAGE plpgsql
                    AS $$ BEGIN RAISE feature_not_supported USING MESSAGE = 'not on the list'; END $$;
                CREATE EVENT TRIGGER refuse ON ddl_command_start WHEN TAG IN ('CREATE EXTENSION') EXECUTE FUNCTION refuse()""");

        assertThatThrownBy(() -> Migrator.migrate(db.dataSource()))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("not on the list", "the server's administrator", "azure.extensions");
    }

    @Test
    void aSuperuserActsAsTheSchemasOwner() {
        db.run("CREATE SCHEMA rowpost");
        PGSimpleDataSource superuser = new PGSimpleDataSource();
        superuser.setUrl(TestServer.get().superuserUrl(db.name()));

        Migrator.migrate(superuser);

        assertThat(db.lines("""
                        SELECT proowner::regrole FROM pg_proc WHERE pronamespace = 'rowpost'::regnamespace
                        UNION SELECT relowner::regrole FROM pg_class WHERE relnamespace = 'rowpost'::regnamespace""")).containsExactly(TestServer.get().owner());
    }

    @Test
    void installsIntoADatabaseThatPublishesAllTables() {
        db.superuser().run("CREATE PUBLICATION everything FOR ALL TABLES");

        assertThat(Migrator.migrate(db.dataSource())).isPositive();
    }

    @Test
    void aFunctionPlantedInPublicIsNotCalled() {
        db.run(
                "CREATE FUNCTION public.format(text, text) RETURNS text LANGUAGE plpgsql AS $$BEGIN RAISE 'planted'; END$$");

        assertThat(Migrator.migrate(db.dataSource())).isPositive();
    }

    @Test
    void anUpgradeGivesWayToWritersAndSucceedsLater() {
        Migrator.migrate(db.dataSource());
        Session report = db.session().run("BEGIN; TABLE rowpost._queue");
        CompletableFuture<Migrator.Result> upgrade =
                inBackground(NextRelease.migrator(db, Duration.ofMinutes(1))::upgrade);
        await().pollInterval(Duration.ofMillis(10)).until(() -> waitingForLocks() == 1);

        // This queues behind the upgrade's request, and would wait for the report if that request stayed.
        db.run("UPDATE rowpost._queue SET paused = paused");
        assertThat(upgrade).isNotDone();

        report.run("COMMIT");
        assertThat(upgrade.join().after()).isEqualTo(NextRelease.VERSION);
    }

    @Test
    void anUpgradeThatNeverGetsItsLockChangesNothing() {
        Migrator.migrate(db.dataSource());
        db.session().run("BEGIN; TABLE rowpost._queue");

        assertThatThrownBy(NextRelease.migrator(db, Duration.ZERO)::upgrade)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll("rolled back", "pg_stat_activity");
        assertThat(db.number("SELECT version FROM rowpost._installation")).isEqualTo(CURRENT);
    }

    @Test
    void anOlderReleaseLeavesANewerSchemaAlone() {
        NextRelease.migrator(db, Duration.ZERO).upgrade();
        db.run("UPDATE rowpost.flyway_schema_history SET checksum = 1 WHERE version IS NULL");

        assertThat(new Migrator(db.dataSource()).upgrade())
                .isEqualTo(new Migrator.Result(NextRelease.VERSION, NextRelease.VERSION, 0));
        assertThat(db.lines("SELECT DISTINCT checksum FROM rowpost.flyway_schema_history WHERE version IS NULL"))
                .containsExactly("1");
    }

    @Test
    void aWorkerRefusesASchemaThatItCannotRun() {
        assertThatThrownBy(this::requireSchema).hasMessageContainingAll("not installed", "rowpost migrate");

        Migrator.migrate(db.dataSource());
        db.run("UPDATE rowpost._installation SET version = ?", CURRENT - 1);
        assertThatThrownBy(this::requireSchema).hasMessageContainingAll("this release needs", "rowpost migrate");

        db.run("UPDATE rowpost._installation SET version = ?", CURRENT + 1);
        assertThatThrownBy(this::requireSchema).hasMessageContaining("upgrade Rowpost");

        Connection stranger =
                db.session(TestServer.get().createRole("stranger")).connection();
        assertThatThrownBy(() -> SchemaVersion.require(stranger)).hasMessageContaining("grant_access");
    }

    private void requireSchema() throws SQLException {
        SchemaVersion.require(db.session().connection());
    }

    private long waitingForLocks() {
        return db.number(
                "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'");
    }
}
