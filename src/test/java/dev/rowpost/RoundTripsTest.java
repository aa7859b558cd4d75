package dev.rowpost;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.rowpost.api.Sink;
import dev.rowpost.sink.handler.TransactionalSink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.DelayProxy;
import dev.rowpost.verify.QueueCopy;
import dev.rowpost.verify.VerifyOptions;
import dev.rowpost.worker.SteppedWorker;
import java.io.IOException;
import java.net.URI;
import java.sql.ResultSet;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.ds.PGSimpleDataSource;

/** On a slow network, the number of round trips decides the speed. */
class RoundTripsTest {
    private static final int TABLES = 30;
    private static final String FOR_EACH_TABLE =
            "DO $$ BEGIN FOR n IN 1.." + TABLES + " LOOP EXECUTE format('%s', n); END LOOP; END $$";

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated().run("SELECT rowpost.create_queue('q')");

    private final int port = URI.create(db.url()).getPort();

    @AutoClose
    private final DelayProxy proxy = new DelayProxy(port, Duration.ZERO);

    RoundTripsTest() throws IOException {}

    /** The handler's own query is one of the round trips. It shows that the worker's planner settings don't reach it. */
    @ParameterizedTest
    @CsvSource({"200, 2", "1, 3"})
    void aTransactionalHandlerTakesFewForEachEvent(int keys, int forEach) {
        int events = 200;
        db.run("SELECT rowpost.emit('q', 't', (n % ?)::text, '{}') FROM generate_series(1, ?) n", keys, events);
        List<String> seen = new ArrayList<>();
        Sink sink = new TransactionalSink(
                (event, connection, afterEnd) -> {
                    try (Statement statement = connection.createStatement();
                            ResultSet row = statement.executeQuery("SHOW enable_seqscan")) {
                        row.next();
                        seen.add(row.getString(1));
                    }
                },
                error -> {});
        HikariDataSource pool = db.closeLater(new HikariDataSource());
        pool.setDataSource(sourceThroughProxy());
        pool.setMinimumIdle(0);
        SteppedWorker worker = db.closeLater(Workers.open(pool, "q", sink, Map.of()));

        worker.drain();

        assertThat(seen).hasSize(events).containsOnly("on");
        assertThat(proxy.roundTrips()).isBetween(forEach * events, (forEach + 1) * events);
    }

    /** A table takes one to look up its keys, and two for a COPY. Its catalog entries are read with all the others'. */
    @Test
    void aCopyTakesThreeForEachTable() {
        TestDatabase copy = copyOfManyTables();
        // The first worker also fits each new capture's copy to its table, which is done only once.
        Workers.open(db, "q", sink(copy.url())).drain();
        db.run(FOR_EACH_TABLE.formatted("INSERT INTO t%s VALUES (1)"));

        Workers.open(db, "q", sink(throughProxy(copy))).drain();

        assertThat(db.number("SELECT count(*) FROM rowpost.events WHERE status = 'processed'"))
                .isEqualTo(TABLES);
        assertThat(proxy.roundTrips()).isBetween(3 * TABLES, 3 * TABLES + 60);
    }

    @Test
    void verifyLogsInForNoSingleTable() throws Exception {
        Sink sink = db.closeLater(sink(throughProxy(copyOfManyTables())));

        List<QueueCopy.Result> results = new QueueCopy(sourceThroughProxy(), "q", sink, false)
                .verify(
                        null,
                        QueueCopy.Mode.REPORT,
                        new VerifyOptions(Duration.ofSeconds(30), 0, table -> new Silent()));

        assertThat(results).hasSize(TABLES).allMatch(QueueCopy.Result::clean);
        assertThat(proxy.connections()).isBetween(2, 5);
    }

    private static final class Silent implements VerifyOptions.Meter {
        @Override
        public void update(long done, long total) {}

        @Override
        public void close() {}
    }

    private TestDatabase copyOfManyTables() {
        String create = FOR_EACH_TABLE.formatted("CREATE TABLE t%s (id int PRIMARY KEY)");
        db.run(create).run("SELECT rowpost.capture_schema('q', 'public')");
        return db.closeLater(TestDatabase.empty()).run(create);
    }

    private String throughProxy(TestDatabase database) {
        return database.url().replace(":" + port + "/", ":" + proxy.port() + "/");
    }

    private PGSimpleDataSource sourceThroughProxy() {
        PGSimpleDataSource source = (PGSimpleDataSource) db.dataSource();
        source.setPortNumbers(new int[] {proxy.port()});
        return source;
    }

    private static Sink sink(String url) {
        return Workers.sink(Map.of("type", "postgres", "url", url));
    }
}
