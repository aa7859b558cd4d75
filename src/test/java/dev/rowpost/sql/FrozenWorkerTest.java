package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Sink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import dev.rowpost.verify.QueueCopy;
import dev.rowpost.verify.VerifyOptions;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A worker may freeze after any statement. So after each one, the application tries a write that must not wait. */
class FrozenWorkerTest {
    private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, v text)";

    @AutoClose
    private final Scene scene =
            new Scene().run(TABLE, "INSERT INTO t VALUES (1, 'a'), (2, 'b')", "SELECT rowpost.capture('q', 't')");

    private final Session application = scene.db.session();
    private final AtomicInteger writes = new AtomicInteger();
    private final List<String> blocked = new CopyOnWriteArrayList<>();
    private final DataSource freezing = freezeAfterEachStatement(DataSource.class, scene.db.dataSource());

    @Test
    void onlyARowLockBlocksTheApplicationAndARepairTakesNone() throws Exception {
        try (Connection connection = freezing.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("BEGIN");
            statement.execute("SELECT rowpost._repair_send(1, '[[\"1\"]]')");
            statement.execute(
                    "SELECT rowpost._repair_delete(1, '[[\"3\"]]', false, ids) FROM rowpost._reserve_deletes(1, 1)");
            assertThat(blocked).isEmpty();
            statement.execute("SELECT FROM t FOR SHARE");
        }

        assertThat(blocked).containsExactly("55P03");
    }

    @Test
    void aBackfillBlocksNoWrite() {
        scene.run("SELECT rowpost.backfill('q')");
        scene.db.closeLater(Workers.open(freezing, "q", scene.copy, Map.of())).drain();

        assertThat(scene.copy.rows()).containsExactly("1 a", "2 b");
        assertThat(writes).hasPositiveValue();
        assertThat(blocked).isEmpty();
    }

    @Test
    void aRepairBlocksNoWrite() throws Exception {
        TestDatabase copy =
                scene.db.closeLater(TestDatabase.empty()).run(TABLE + "; INSERT INTO t VALUES (2, 'b'), (3, 'c')");
        try (Sink sink = Workers.sink(Map.of("type", "postgres", "url", copy.url()))) {
            new QueueCopy(freezing, "q", sink, false)
                    .verify(null, QueueCopy.Mode.REPAIR, new VerifyOptions(Duration.ZERO, 0, task -> new NoMeter()));
        }

        assertThat(scene.db.lines("SELECT op, key->>'id' FROM rowpost.events")).containsExactlyInAnyOrder("r|1", "d|3");
        assertThat(writes).hasPositiveValue();
        assertThat(blocked).isEmpty();
    }

    /** Takes the locks that an UPDATE of every row would, without waiting for them. */
    private synchronized void write() {
        try {
            application.run("BEGIN; LOCK TABLE t IN ROW EXCLUSIVE MODE NOWAIT; SELECT FROM t FOR UPDATE NOWAIT");
            writes.incrementAndGet();
        } catch (Session.Failure e) {
            blocked.add(e.sqlState());
        } finally {
            application.run("ROLLBACK");
        }
    }

    private <T> T freezeAfterEachStatement(Class<T> type, Object real) {
        return type.cast(Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    Object result;
                    try {
                        result = method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                    if (method.getName().startsWith("execute")) {
                        write();
                    }
                    Class<?> returned = method.getReturnType();
                    boolean leadsToStatements =
                            returned == Connection.class || Statement.class.isAssignableFrom(returned);
                    return leadsToStatements ? freezeAfterEachStatement(returned, result) : result;
                }));
    }

    private static final class NoMeter implements VerifyOptions.Meter {
        @Override
        public void update(long done, long estimate) {}

        @Override
        public void close() {}
    }
}
