package dev.rowpost.verify;

import dev.rowpost.api.Chunk;
import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.CopyReader;
import dev.rowpost.api.Sink;
import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.event.EventDecoder;
import dev.rowpost.event.TableHistory;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.queue.WholeTable;
import dev.rowpost.sink.DatabaseCopy;
import dev.rowpost.verify.Difference.Kind;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Compares the tables of a queue with the copy in its sink, and repairs differences through the queue. */
public final class QueueCopy {
    /** What to do about differences. */
    public enum Mode {
        REPORT,
        REPAIR,
        REPAIR_KEEPING_EXTRA
    }

    /**
     * The result for one table.
     *
     * @param found the differences before any repair
     * @param left those after it, by a second comparison; the same if nothing was queued
     * @param queued how many events repair queued, or with no key how many rows it wrote or deleted
     * @param tableBusy whether a long transaction kept repair from deleting
     * @param clean whether nothing is left but what was to be kept
     */
    public record Result(Findings found, Findings left, long queued, boolean tableBusy, boolean clean) {}

    /**
     * A capture as {@code rowpost._verify_start} describes it.
     *
     * @param causes the known reasons why its copy may need repair, which a clean comparison clears, as an SQL array
     */
    private record Capture(int id, long estimate, String causes) {}

    private record Pass(Findings findings, long queued, boolean tableBusy) {}

    private final DataSource database;
    private final String queue;
    private final Sink sink;
    private final EventDecoder decoder;
    private @Nullable QueueStore store;

    /** {@code quoteBigNumbers} is the queue's setting, which changes how documents are written. */
    public QueueCopy(DataSource database, String queue, Sink sink, boolean quoteBigNumbers) {
        if (sink.kind() != Sink.Kind.COPY) {
            throw noCopy(queue);
        }
        this.database = database;
        this.queue = queue;
        this.sink = sink;
        decoder = new EventDecoder(queue, "", quoteBigNumbers, true);
    }

    /**
     * Takes one table as SQL names it, or null for all. A clean result clears "the copy needs repair" from
     * {@code problems}.
     */
    public List<Result> verify(@Nullable String table, Mode mode, VerifyOptions options)
            throws SQLException, InterruptedException {
        try (SqlSession session = SqlSession.open(database)) {
            List<Capture> captures = start(session, table);
            // Every table is repaired before any is waited for, since a row may need its parent.
            List<Pass> passes = new ArrayList<>();
            for (Capture capture : captures) {
                passes.add(pass(session, capture, mode, options));
            }
            List<Result> results = new ArrayList<>();
            for (int i = 0; i < passes.size(); i++) {
                Pass first = passes.get(i);
                Findings left = first.queued() == 0
                        ? first.findings()
                        : pass(session, captures.get(i), Mode.REPORT, options).findings();
                long kept = mode == Mode.REPAIR_KEEPING_EXTRA ? left.count(Kind.EXTRA) : 0;
                boolean clean = left.differences() == kept && left.waiting() == 0;
                if (clean) {
                    Capture capture = captures.get(i);
                    session.write(() -> session.rows(
                            "SELECT rowpost._verify_clear(?, ?::int8[], ?)", capture.id(), capture.causes(), kept));
                }
                results.add(new Result(first.findings(), left, first.queued(), first.tableBusy(), clean));
            }
            return results;
        }
    }

    /** What in the target's schema explains these results, or is wrong although no value differs. */
    public List<DatabaseCopy.Flaw> flaws(List<Result> results) throws SQLException {
        if (!(sink instanceof DatabaseCopy copy)) {
            return List.of();
        }
        List<TableName> differing = results.stream()
                .filter(result -> result.left().differences() > 0)
                .map(result -> result.left().table().name())
                .toList();
        try (SqlSession session = SqlSession.open(database)) {
            return copy
                    .review(
                            session,
                            queue,
                            results.stream()
                                    .map(result -> result.left().table())
                                    .toList())
                    .stream()
                    .filter(flaw -> flaw.isDifference() || differing.contains(flaw.table()))
                    .toList();
        }
    }

    private static ConfigurationException noCopy(String queue) {
        return new ConfigurationException(
                "the sink of queue " + queue + " keeps no copy to compare; verify takes"
                        + " a postgres, clickhouse or opensearch sink or a redis cache, and `rowpost backfill` sends every row again to any");
    }

    private List<Capture> start(SqlSession session, @Nullable String table) throws SQLException {
        // The name is read under the role's own search path.
        String oid = session.queryAndCommit(
                        "SELECT coalesce(?::pg_catalog.regclass::pg_catalog.oid, 0)",
                        Arrays.asList(table),
                        row -> row.getString(1))
                .get(0);

        return session.write(() -> session.query(
                "SELECT * FROM rowpost._verify_start(?, nullif(?::oid, 0))",
                List.of(queue, oid),
                row -> new Capture(row.getInt(1), row.getLong(2), row.getString(3))));
    }

    private Pass pass(SqlSession session, Capture capture, Mode mode, VerifyOptions options)
            throws SQLException, InterruptedException {
        if (store == null) {
            store = QueueStore.open(database, queue);
        }
        store.refreshIfAltered(session, capture.id());
        Map<Integer, TableHistory> histories = store.catalog().histories();
        TableHistory history = Objects.requireNonNull(histories.get(capture.id()));
        if (!history.current().hasKey()) {
            return passWhole(new WholeTable(store, store.catalog(), capture.id()), history.current(), mode, options);
        }
        List<Table> all = store.catalog().tables();
        try (CopyReader copy = sink.readCopy(history.current(), all).orElseThrow(() -> noCopy(queue))) {
            boolean byText = copy.matchesKeysByText();
            Source source = new CaptureSource(
                    session, new CaptureSource.Capture(capture.id(), history, capture.estimate()), decoder, byText);
            Repair repair = new Repair(session, capture.id(), byText, mode == Mode.REPAIR_KEEPING_EXTRA);
            Findings findings =
                    new Comparison(source, copy, options, mode == Mode.REPORT ? differences -> {} : repair).run();
            return new Pass(findings, repair.queued(), repair.foundTableBusy());
        }
    }

    private Pass passWhole(WholeTable source, Table table, Mode mode, VerifyOptions options)
            throws SQLException, InterruptedException {
        if (sink.needsKey()) {
            throw new ConfigurationException(
                    table.name() + " has no key, and the sink of queue " + queue + " needs one");
        } else if (mode != Mode.REPORT && source.awaitsAcceptance()) {
            throw new IllegalStateException(
                    "the copy of " + table.name() + " hasn't been accepted yet; see `rowpost doctor`");
        }
        Chunk.Remedy remedy = switch (mode) {
            case REPORT -> Chunk.Remedy.NONE;
            case REPAIR -> Chunk.Remedy.MAKE_EQUAL;
            case REPAIR_KEEPING_EXTRA -> Chunk.Remedy.ADD_MISSING;
        };
        Findings found = new WholeComparison(source, table, sink.chunkLoader().orElseThrow(), options).run(remedy);
        long written = (mode == Mode.REPORT ? 0 : found.count(Kind.MISSING))
                + (mode == Mode.REPAIR ? found.count(Kind.EXTRA) : 0);
        return new Pass(found, written, false);
    }
}
