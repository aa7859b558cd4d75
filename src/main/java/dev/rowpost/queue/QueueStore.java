package dev.rowpost.queue;

import static org.jooq.impl.DSL.val;
import static org.jooq.impl.SQLDataType.BLOB;
import static org.jooq.impl.SQLDataType.SMALLINT;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Failure;
import dev.rowpost.api.SourceDatabase;
import dev.rowpost.api.SourceQuery;
import dev.rowpost.endpoint.Endpoint;
import dev.rowpost.event.EventDecoder;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.schema.SchemaVersion;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.Record;
import org.jooq.exception.DataAccessException;
import org.jspecify.annotations.Nullable;

/** One queue in the source database. It is thread-safe, and each call is a short transaction of its own. */
public final class QueueStore implements SourceDatabase {
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);
    private static final Duration MIN_TIMEOUT = Duration.ofSeconds(5);
    private static final Set<String> NO_SUCH_QUEUE_OR_ACCESS = Set.of("42704", "42501");
    private static final RenderedQuery SNAPSHOT = RenderedQuery.plain("SELECT pg_catalog.pg_current_snapshot()");
    private static final String NO_JIT = Transaction.setting("jit", "off");
    private static final String WAIT_FOR_DISK = ", CASE current_setting('synchronous_commit') WHEN 'off'"
            + " THEN set_config('synchronous_commit', 'local', true) END";

    private final SourceConnections source;
    private final Duration limit;
    private final QueueTables queue;

    private final Follower follower = new Follower(this);

    private volatile Catalog catalog;

    /** Whether the last poll found a sealed segment. While there is none, a claim needn't ask which are open. */
    private volatile boolean anySealed = true;

    private QueueStore(SourceConnections source, Duration limit, QueueTables queue, Catalog catalog) {
        this.source = source;
        this.limit = limit;
        this.queue = queue;
        this.catalog = catalog;
    }

    /**
     * Finds a queue, to read its tables.
     *
     * @throws ConfigurationException if the schema or the queue is missing, or closed to this role
     */
    public static QueueStore open(DataSource source, String queue) {
        return open(new SourceConnections(source, share -> share), queue, "{operator,admin,worker}", DEFAULT_TIMEOUT);
    }

    /** Finds a queue, to deliver it. A connection that stays silent for about the claim's timeout is given up. */
    public static QueueStore openAsWorker(SourceConnections source, String queue, Duration claimTimeout) {
        return open(source, queue, "{worker}", claimTimeout.compareTo(MIN_TIMEOUT) < 0 ? MIN_TIMEOUT : claimTimeout);
    }

    private static QueueStore open(SourceConnections source, String name, String levels, Duration limit) {
        try {
            return Transaction.run(source, limit, "", transaction -> {
                DSLContext sql = requireVersion(transaction);
                source.learnLimit(sql);
                QueueTables queue = QueueTables.find(sql, name, levels);
                return new QueueStore(source, limit, queue, Catalog.read(sql, queue, null));
            });
        } catch (DataAccessException e) {
            if (NO_SUCH_QUEUE_OR_ACCESS.contains(PostgresErrors.state(e))) {
                throw new ConfigurationException(PostgresErrors.mistake(e).orElseGet(() -> PostgresErrors.message(e)));
            }
            throw e;
        }
    }

    private static DSLContext requireVersion(Transaction transaction) {
        return transaction.ask(connection -> {
            SchemaVersion.require(connection);
            return transaction.sql();
        });
    }

    @Override
    public String queue() {
        return queue.name();
    }

    @Override
    public <T> T transact(SourceQuery<T> query) {
        return planned(transaction -> transaction.ask(query));
    }

    public EventDecoder decoder(boolean quoteBigNumbers, boolean forCopy) {
        return new EventDecoder(queue.name(), queue.database(), quoteBigNumbers, forCopy);
    }

    public int laneCount() {
        return queue.laneCount();
    }

    /** As of the last {@link #refresh()}. */
    public Catalog catalog() {
        return catalog;
    }

    /**
     * Takes note of DDL on the captured tables.
     *
     * @throws ConfigurationException if the schema has moved past this release
     */
    public synchronized void refresh() {
        catalog = Transaction.run(
                source, limit, "", transaction -> Catalog.read(requireVersion(transaction), queue, catalog));
    }

    /** The same, but only if this capture's table has changed. It asks on the caller's session, so that no table costs a login. */
    public void refreshIfAltered(SqlSession session, int capture) throws SQLException {
        List<Long> present = session.read(() -> session.query(
                "SELECT fingerprint FROM rowpost._fingerprints(?, ARRAY[?], ?)",
                List.of(queue.id(), capture, SchemaVersion.CURRENT),
                row -> row.getLong(1)));
        if (!present.contains(catalog.fingerprints().get(capture))) {
            refresh();
        }
    }

    /** Captures what DDL has added or replaced, as far as that can be done now. Call {@link #refresh()} first. */
    public void followCatalog() {
        if (follower.run()) {
            refresh();
        }
    }

    /** Whether {@link #followCatalog()} has left something for later, whose time has come. */
    public boolean isFollowDue() {
        return follower.isDue();
    }

    /** Whether the queue's tables are gone, while Rowpost's schema is still there. */
    public boolean isDropped() {
        String query = "SELECT to_regclass(?) IS NULL AND to_regclass('rowpost._queue') IS NOT NULL";
        return value(Boolean.class, query, "rowpost." + queue.lanes().getName());
    }

    public QueueState poll() {
        QueueState state = planned(
                        transaction -> StateReader.read(transaction, List.of(openSegments(transaction)), false))
                .states()
                .get(0);
        anySealed = state.anySealed();
        return state;
    }

    /** Whether {@link #pollTogether} would be quick for this queue. */
    public boolean canPollTogether() {
        return !anySealed;
    }

    /**
     * Polls some queues of one worker with one request. It fails if it has
     * to wait for a lock, which would hold up the other queues.
     */
    public static PollResult pollTogether(List<QueueStore> stores) {
        List<OpenSegments> queues =
                stores.stream().map(store -> OpenSegments.all(store.queue)).toList();
        String settings = Transaction.PLANNER + Transaction.setting("lock_timeout", "100ms");
        return Transaction.run(
                stores.get(0).source, MIN_TIMEOUT, settings, poll -> StateReader.read(poll, queues, true));
    }

    /** A text that stays the same until a transaction that has written something ends, anywhere on the server. */
    public String serverSnapshot() {
        return Transaction.fetchAlone(source, MIN_TIMEOUT, SNAPSHOT, row -> row.getString(1))
                .get(0);
    }

    private OpenSegments openSegments(Transaction transaction) {
        return anySealed ? OpenSegments.read(transaction, queue) : OpenSegments.all(queue);
    }

    /**
     * Begins a claim, which has locked no lane yet. The server ends it if the worker is silent for the timeout.
     *
     * @param waitForDisk whether its commit waits as the server's settings say. If not, a crash of the server can undo
     *     the last marks, and those events are delivered again.
     */
    public Claim beginClaim(Duration timeout, boolean waitForDisk) {
        String commit = waitForDisk ? "" : Transaction.setting("synchronous_commit", "off");
        return begin(timeout, commit, Claim::new);
    }

    /** Begins a claim of whole transactions. It waits for the disk whatever the server's settings say, as its cuts must. */
    public CutClaim beginCutClaim(Duration timeout) {
        return begin(timeout, WAIT_FOR_DISK, (transaction, segments) -> new CutClaim(transaction, segments, timeout));
    }

    private <T> T begin(Duration timeout, String commit, BiFunction<Transaction, OpenSegments, T> claim) {
        Transaction transaction =
                Transaction.begin(source, timeout, Transaction.PLANNER + commit + named("claim", timeout));
        try {
            return claim.apply(transaction, openSegments(transaction));
        } catch (RuntimeException e) {
            transaction.close();
            throw e;
        }
    }

    /** Releases about this many events of a running replay, if there is room. Returns whether anything moved. */
    public boolean stepReplay(int events) {
        return value(Boolean.class, "SELECT rowpost._replay_step(?, ?)", queue.name(), events);
    }

    /** Queues about this many scheduled events that are due. Returns whether there were any. */
    public boolean stepTimers(int events) {
        return value(Boolean.class, "SELECT rowpost._timer_step(?, ?)", queue.name(), events);
    }

    /** Makes the scheduled events and the retries due now that would be due at this time. */
    public void makeDue(Instant time) {
        step("SELECT rowpost._make_due(?, ?::timestamptz)", queue.name(), time);
    }

    /** Queues about this many rows of a backfill, if there is room. Returns whether anything moved. */
    public boolean stepBackfill(int rows, boolean forCopy) {
        return value(Boolean.class, "SELECT rowpost._backfill_step(?, ?, ?)", queue.name(), rows, forCopy);
    }

    /** The newest events of any status, oldest first. They aren't locked. */
    public List<ClaimedEvent> newestEvents(int limit, long maxEventBytes) {
        return planned(transaction -> new EventReader(transaction, queue).readNewest(limit, maxEventBytes));
    }

    /** For a preview. A worker reads endpoints in its claim. */
    public Optional<Endpoint> endpoint(String route) {
        return planned(transaction -> Optional.ofNullable(
                new Endpoints(transaction, queue.name()).find(List.of(route)).get(route)));
    }

    /** The next chunk of about this many rows, if a backfill has one that can go past the queue. */
    public Optional<Load.Plan> planLoad(int rows) {
        List<Record> plans = step("SELECT * FROM rowpost._load_plan(?, ?)", queue.name(), rows);
        return plans.stream().findFirst().map(Load.Plan::of);
    }

    /** Ends a backfill that the copy has refused. The cause must have no row data. */
    public void failBackfill(long backfill, String cause) {
        step(
                "SELECT rowpost._fail_backfill(?, rowpost._from_utf8(?))",
                backfill,
                ErrorText.stored(ErrorText.clean(cause)));
    }

    /** The server ends it as it ends a claim. */
    public Load beginLoad(Load.Plan plan, Catalog accepted, EventDecoder decoder, Duration timeout) {
        return new Load(
                Transaction.begin(source, timeout, NO_JIT + named("claim", timeout)), queue, plan, accepted, decoder);
    }

    /** Resets these lanes' crash counts. Returns the lanes that are locked, or whose last crash isn't counted yet. */
    public Set<Short> resetCrashCounts(Set<Short> numbers) {
        Field<?> lanes = Sql.array(SMALLINT, numbers, Short::longValue);
        return planned(transaction ->
                transaction.call("_reset_crashes", queue.id(), lanes).intoSet(0, Short.class));
    }

    /** Lets {@code problems} show the fixes for this kind of sink. */
    public void noteSink(boolean isCopy, boolean keepsTransactions, boolean needsKey) {
        planned(transaction -> transaction.call("_note_sink", queue.name(), isCopy, keepsTransactions, needsKey));
    }

    /** Shows the outage in {@code problems}, or with null takes it out. */
    public void noteOutage(@Nullable Failure outage) {
        Field<?> summary = val(outage == null ? null : ErrorText.stored(ErrorText.clean(outage.summary())), BLOB);
        Field<?> fix = val(outage == null ? null : ErrorText.stored(outage.fix()), BLOB);
        planned(transaction -> transaction.call("_note_outage", queue.name(), summary, fix));
    }

    /** Gives a probe to each route that has waiting events and has lost its own. */
    public void restoreProbes() {
        planned(transaction -> transaction.call("_restore_probes", queue.id()));
    }

    /** One step of freeing segments and history. Returns whether there may be more to do. */
    public boolean tidy(boolean delivering) {
        return value(Boolean.class, "SELECT rowpost._tidy(?, ?)", queue.name(), delivering);
    }

    /**
     * Ends the claims that are past their timeout, and returns how many. The server does that itself, except for a
     * worker that froze while the server was sending it a result.
     */
    public int endOverdueClaims() {
        return value(Integer.class, """
                SELECT count(pg_terminate_backend(a.pid))::integer FROM pg_stat_activity a JOIN pg_roles r ON r.oid = a.usesysid
                WHERE a.datname = current_database() AND pg_has_role(r.oid, 'USAGE')
                    AND (NOT r.rolsuper OR r.rolname = current_user)
                    AND substring(a.application_name, ?)::bigint < extract(epoch FROM clock_timestamp()) * 1000
                """, "^rowpost claim " + queue.id() + " [0-9]+ ([0-9]{1,15})( [0-9]+)?$");
    }

    /** Lends a connection for reading the captured tables. No statement waits long for a migration's lock. */
    public <T> T withSession(Function<SqlSession, T> work) {
        return Transaction.run(
                source,
                limit,
                "",
                transaction -> transaction.ask(connection -> {
                    connection.commit();
                    SqlSession session = new SqlSession(connection);
                    session.setTimeouts(limit, Duration.ofMillis(200));
                    return work.apply(session);
                }));
    }

    int id() {
        return queue.id();
    }

    List<Record> step(String query, @Nullable Object... arguments) {
        return step(limit, query, arguments);
    }

    /** Runs one query. The COMMIT goes in the same request, so a worker that freezes keeps no lock that the application waits for. */
    List<Record> step(Duration timeout, String query, @Nullable Object... arguments) {
        String settings = NO_JIT + named("step", timeout);
        return Transaction.run(source, timeout, settings, step -> step.sql().fetch(query + "; COMMIT", arguments));
    }

    private <T> T value(Class<T> type, String query, Object... arguments) {
        return step(query, arguments).get(0).get(0, type);
    }

    private <T> T planned(Function<Transaction, T> work) {
        return Transaction.run(source, limit, Transaction.PLANNER + named("step", limit), work);
    }

    /** Sets {@code application_name}, which tells other workers when the transaction began and when it is overdue. */
    private String named(String kind, Duration timeout) {
        return ", (SELECT set_config('application_name', concat_ws(' ', 'rowpost " + kind + " " + queue.id()
                + "', ms, ms + " + timeout.toMillis()
                + "), true) FROM floor(extract(epoch FROM clock_timestamp()) * 1000) ms)";
    }
}
