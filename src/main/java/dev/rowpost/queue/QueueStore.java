package dev.rowpost.queue;

import static dev.rowpost.queue.jooq.Tables.QUEUE;
import static org.jooq.impl.DSL.condition;
import static org.jooq.impl.DSL.select;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Table;
import dev.rowpost.event.TableHistory;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.queue.jooq.tables.LaneTable;
import dev.rowpost.schema.SchemaVersion;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Record;
import org.jooq.exception.DataAccessException;
import org.jooq.exception.NoDataFoundException;
import org.jspecify.annotations.Nullable;

/** One queue in the source database. It is thread-safe, and each call is a short transaction of its own. */
public final class QueueStore {
    private static final Duration DEFAULT_LIMIT = Duration.ofSeconds(30);
    private static final Duration LEAST_LIMIT = Duration.ofSeconds(5);
    private static final Set<String> NO_SUCH_QUEUE_OR_ACCESS = Set.of("42704", "42501");
    private static final String LOOK = """
            SELECT paused, (SELECT id FROM @pending p ORDER BY lane DESC, id DESC LIMIT 1) IS NOT NULL,
                (SELECT id FROM {1} WHERE status = 'retrying' AND next_attempt_at <= now() ORDER BY next_attempt_at LIMIT 1) IS NOT NULL,
                rowpost._is_backfilling(id), outage IS NOT NULL, rowpost._open_segments(id)
            FROM {0} WHERE id = {2}""";

    private final DataSource source;
    private final Duration limit;
    private final Storage queue;
    private final String database;
    private final String stepSettings;
    private volatile Catalog catalog;

    private QueueStore(DataSource source, Duration limit, Record facts, DSLContext sql) {
        this.source = source;
        this.limit = limit;
        queue = Storage.of(
                facts.get("name", String.class),
                facts.get("id", Integer.class),
                facts.get("uid", UUID.class),
                facts.get("lanes", Integer.class));
        database = facts.get("database", String.class);
        stepSettings = Transaction.PLANNER + Transaction.named("step", queue, limit);
        catalog = Catalog.read(sql, queue, null);
    }

    /**
     * Finds a queue, to read its tables.
     *
     * @throws ConfigurationException if the schema or the queue is missing, or closed to this role
     */
    public static QueueStore open(DataSource source, String queue) {
        return open(source, queue, "{operator,admin,worker}", DEFAULT_LIMIT);
    }

    /** Finds a queue, to deliver it. A connection that stays silent for about the claim's timeout is given up. */
    public static QueueStore openAsWorker(DataSource source, String queue, Duration claimTimeout) {
        return open(source, queue, "{worker}", claimTimeout.compareTo(LEAST_LIMIT) < 0 ? LEAST_LIMIT : claimTimeout);
    }

    private static QueueStore open(DataSource source, String queue, String levels, Duration limit) {
        try {
            return Transaction.run(source, limit, "", transaction -> {
                requireVersion(transaction);
                DSLContext sql = transaction.sql();
                Record facts = sql.fetchSingle(
                        "SELECT name, id, uid, lanes, current_database()::text AS database"
                                + " FROM rowpost._queue_for(?, ?::text[])",
                        queue,
                        levels);
                return new QueueStore(source, limit, facts, sql);
            });
        } catch (DataAccessException e) {
            if (NO_SUCH_QUEUE_OR_ACCESS.contains(PostgresErrors.state(e))) {
                throw new ConfigurationException(PostgresErrors.mistake(e).orElseGet(() -> PostgresErrors.message(e)));
            }
            throw e;
        }
    }

    private static void requireVersion(Transaction transaction) {
        try {
            SchemaVersion.require(transaction.connection());
        } catch (SQLException e) {
            throw Transaction.failure(e);
        }
    }

    /** The source database's name. */
    public String database() {
        return database;
    }

    public int laneCount() {
        return queue.laneCount();
    }

    /** As of the last {@link #refresh()}. */
    public Catalog catalog() {
        return catalog;
    }

    /** The tables that are captured now. */
    public List<Table> tables() {
        return catalog.tables();
    }

    /** The shapes of every table that was ever captured, by capture id. */
    public Map<Integer, TableHistory> histories() {
        return catalog.histories();
    }

    /**
     * Takes note of DDL on the captured tables.
     *
     * @throws ConfigurationException if the schema has moved past this release
     */
    public synchronized void refresh() {
        catalog = Transaction.run(source, limit, "", transaction -> {
            requireVersion(transaction);
            return Catalog.read(transaction.sql(), queue, catalog);
        });
    }

    public Look look() {
        return Transaction.run(source, limit, stepSettings, transaction -> {
            OpenSegments segments = OpenSegments.read(transaction, queue);
            SqlSession.Reader<Look> reader = row -> new Look(
                    row.getBoolean(1),
                    row.getBoolean(2) || !OpenSegments.of(row, 6).equals(segments),
                    row.getBoolean(3),
                    row.getBoolean(4),
                    row.getBoolean(5));
            return transaction
                    .frequent()
                    .fetch(reader, segments.fill(LOOK, queue), QUEUE, queue.parked(), queue.id())
                    .stream()
                    .findFirst()
                    .orElseThrow(NoDataFoundException::new);
        });
    }

    /** Begins a claim, which holds no lane yet. The server ends it if the worker is silent for the timeout. */
    public Claim claim(Duration timeout) {
        return new Claim(source, queue, timeout);
    }

    /** Makes due retries pending, and with {@code waiters} also those that wait for another row. Returns how many. */
    public int promoteRetries(boolean waiters, int most) {
        return call(Integer.class, "SELECT rowpost._promote_retries(?, ?, ?)", queue.name(), waiters, most);
    }

    /** Queues about this many rows of a running backfill, if there is room. Returns whether anything moved. */
    public boolean stepBackfill(int rows) {
        return call(Boolean.class, "SELECT rowpost._backfill_step(?, ?)", queue.name(), rows);
    }

    /** Forgets the deaths counted on these lanes. Returns those that are held, or have a death still to be noted. */
    public Set<Short> clearSuspicion(Set<Short> numbers) {
        LaneTable lanes = queue.lanes();
        Condition unnoted = condition("rowpost._was_abandoned(xmax)");
        return planned(sql -> {
            sql.update(lanes)
                    .set(lanes.CRASHES, 0)
                    .where(lanes.LANE_.in(select(lanes.LANE_)
                            .from(lanes)
                            .where(lanes.LANE_.in(numbers), lanes.CRASHES.gt(0), unnoted.not())
                            .forUpdate()
                            .skipLocked()))
                    .execute();
            return sql.select(lanes.LANE_)
                    .from(lanes)
                    .where(lanes.LANE_.in(numbers), lanes.CRASHES.gt(0).or(unnoted))
                    .fetchSet(lanes.LANE_);
        });
    }

    /** Shows the cause in {@code problems}, or with null takes it out. */
    public void noteOutage(@Nullable String cause) {
        planned(sql -> sql.execute(
                "SELECT rowpost._note_outage(?, rowpost._from_utf8(?::bytea))", queue.name(), ErrorText.stored(cause)));
    }

    /** One step of freeing segments and history. Returns whether there may be more to do. */
    public boolean tidy(boolean delivering) {
        return call(Boolean.class, "SELECT rowpost._tidy(?, ?)", queue.name(), delivering);
    }

    /**
     * Ends the claims that are past their timeout, and returns how many. The server does that itself, except for a
     * worker that froze in mid-result.
     */
    public int endOverdueClaims() {
        return call(Integer.class, """
                SELECT count(pg_terminate_backend(a.pid))::integer FROM pg_stat_activity a JOIN pg_roles r ON r.oid = a.usesysid
                WHERE a.datname = current_database() AND pg_has_role(r.oid, 'USAGE')
                    AND (NOT r.rolsuper OR r.rolname = current_user)
                    AND substring(a.application_name, ?)::bigint < extract(epoch FROM clock_timestamp()) * 1000
                """, "^rowpost claim " + queue.id() + " [0-9]+ ([0-9]{1,15})$");
    }

    private <T> T call(Class<T> type, String query, Object... arguments) {
        return Transaction.run(
                source,
                limit,
                "SET LOCAL jit = off" + Transaction.named("step", queue, limit),
                transaction -> transaction.sql().fetchSingle(query, arguments).get(0, type));
    }

    private <T> T planned(Function<DSLContext, T> work) {
        return Transaction.run(source, limit, stepSettings, transaction -> work.apply(transaction.sql()));
    }
}
