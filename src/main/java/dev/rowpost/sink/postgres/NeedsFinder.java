package dev.rowpost.sink.postgres;

import dev.rowpost.api.Failure;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.postgres.TextRows;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the target what a batch's changes need, with a few queries for each constraint. */
final class NeedsFinder {
    private static final Logger LOG = LoggerFactory.getLogger(NeedsFinder.class);

    @FunctionalInterface
    private interface Search {
        void run() throws SQLException;
    }

    private final SqlSession session;
    private final ForeignKeys keys;
    private final Map<Long, List<Change>> tables;
    private final Map<Integer, Change> byIndex = new HashMap<>();
    private final Needs needs = new Needs();
    private final Map<Change, Failure> unmet = new LinkedHashMap<>();

    NeedsFinder(SqlSession session, ForeignKeys keys, List<Change> changes) {
        this.session = session;
        this.keys = keys;
        tables = Change.group(changes, ColumnMapping::root);
        changes.forEach(change -> byIndex.put(change.index(), change));
    }

    Needs find(List<Exclusion> exclusions) throws SQLException {
        for (ForeignKeys.Key key : keys.keys()) {
            if (key.onDelete().changesChild() || key.onUpdate().changesChild()) {
                // A cascade raises no error, so this is all that keeps it from a copy's rows.
                findChildren(key);
            } else {
                ifAllowed(() -> findChildren(key));
            }
            ifAllowed(() -> findParents(key));
        }
        for (Exclusion exclusion : exclusions) {
            ifAllowed(() -> findHolders(exclusion));
        }
        unmet.forEach(needs::block);
        return needs;
    }

    /** An upsert needs each row that has a conflicting value now to change first. */
    private void findHolders(Exclusion index) throws SQLException {
        List<Change> upserts = Change.upserts(of(index.root()));
        if (upserts.isEmpty() || index.covers(upserts.get(0).mapping().binding().keyNames())) {
            return;
        }
        StringBuilder values = new StringBuilder();
        StringBuilder conflict = new StringBuilder(index.predicate());
        for (int i = 0; i < index.expressions().size(); i++) {
            String theirs = index.expressions().get(i);
            values.append(", %s AS _rowpost_v%s".formatted(theirs, i));
            conflict.append(
                    (index.nullsConflict() ? " AND (%1$s %2$s %3$s OR %1$s IS NULL AND %3$s IS NULL)" : " AND %s %s %s")
                            .formatted(theirs, index.operators().get(i), "p._rowpost_v" + i));
        }
        ChangeQuery query = new ChangeQuery(session);
        String sql = """
                SELECT p._rowpost_n, o._rowpost_n FROM (SELECT _rowpost_n%s FROM %s WHERE %s) p
                CROSS JOIN LATERAL (SELECT tableoid, ctid FROM %s WHERE %s) r LEFT JOIN %s o ON %s""".formatted(
                        values,
                        query.proposed(upserts, index.table(), index.expressions() + " " + index.predicate()),
                        index.predicate(),
                        index.table(),
                        conflict,
                        query.stored(of(index.root()), index.table(), ""),
                        ChangeQuery.isRow("o", "r"));
        record(query.pairs(sql), Waits.forValue(index), (change, holder) -> needs.addHandover(change, holder, index));
    }

    /** An upsert needs the change that brings its parent, unless the parent is there and keeps its value. */
    private void findParents(ForeignKeys.Key key) throws SQLException {
        List<Change> upserts = Change.upserts(of(key.child().root()));
        if (upserts.isEmpty()) {
            return;
        }
        ForeignKeys.Side parent = key.parent();
        ChangeQuery query = new ChangeQuery(session);
        String sql = """
                SELECT c._rowpost_n, q._rowpost_n FROM (SELECT * FROM %s c WHERE pg_catalog.num_nulls(%s) = 0) c
                LEFT JOIN %s q ON %s
                LEFT JOIN LATERAL (SELECT tableoid, ctid FROM %s p WHERE %s LIMIT 1) r ON true LEFT JOIN %s o ON %s
                WHERE r.ctid IS NULL OR o._rowpost_n IS NOT NULL AND o._rowpost_n IS DISTINCT FROM q._rowpost_n""".formatted(
                        proposed(query, key.child()),
                        Quote.names("", key.child().columns()),
                        proposed(query, parent),
                        key.joins("q", "c"),
                        parent.table(),
                        key.joins("p", "c"),
                        query.stored(of(parent.root()), parent.table(), ""),
                        ChangeQuery.isRow("o", "r"));
        record(query.pairs(sql), Waits.forParent(key), needs::add);
    }

    /** A row of a copy changes only by its own event. So a parent that gives up its value needs its children's changes. */
    private void findChildren(ForeignKeys.Key key) throws SQLException {
        List<Change> changes = of(key.parent().root());
        // With no key a delete may be half of an update, which must not cascade to the target's own tables either.
        boolean inCopy = keys.copies().contains(key.child().root())
                || changes.stream().anyMatch(change -> !change.mapping().hasKey());
        List<Change> deletes = Change.deletes(changes);
        if (inCopy || !key.onDelete().changesChild()) {
            findChildren(deletes, List.of(key), key.onDelete());
        } else {
            for (List<ForeignKeys.Key> chain : keys.cascades(key)) {
                findChildren(deletes, chain, key.onDelete());
            }
        }
        if (inCopy || !key.onUpdate().changesChild()) {
            findChildren(withNewValue(Change.upserts(changes), key.parent()), List.of(key), key.onUpdate());
        }
    }

    private void findChildren(List<Change> parents, List<ForeignKeys.Key> chain, ForeignKeys.Action action)
            throws SQLException {
        if (parents.isEmpty()) {
            return;
        }
        if (action.changesChild()) {
            lock(parents);
        }
        List<ChangeQuery.Pair> pairs = storedChildren(parents, chain);
        // An action runs when the statement ends, so it would also reach a child that the statement has written.
        Set<Integer> withChildren =
                action == ForeignKeys.Action.CHECK ? new HashSet<>() : withProposedChildren(parents, chain);
        if (chain.size() > 1) {
            withChildren.forEach(index -> pairs.add(new ChangeQuery.Pair(index, -1)));
        }
        pairs.forEach(pair -> withChildren.add(pair.index()));

        // The children may stay if another row takes the value.
        Map<Integer, Integer> successors = withChildren.isEmpty()
                ? new HashMap<>()
                : successors(parents, chain.get(0).parent());
        successors.keySet().retainAll(withChildren);
        successors.forEach((parent, successor) -> {
            needs.add(at(parent), at(successor));
            if (action != ForeignKeys.Action.CHECK) {
                needs.addReplacedParent(at(parent));
            }
        });
        pairs.removeIf(pair -> successors.containsKey(pair.index()));
        record(pairs, Waits.forChild(chain.get(chain.size() - 1)), needs::add);
    }

    private List<ChangeQuery.Pair> storedChildren(List<Change> parents, List<ForeignKeys.Key> chain)
            throws SQLException {
        ForeignKeys.Side child = chain.get(chain.size() - 1).child();
        ChangeQuery query = new ChangeQuery(session);
        return query.pairs("SELECT DISTINCT r0._rowpost_n, o._rowpost_n FROM %s LEFT JOIN %s o ON %s"
                .formatted(
                        joinChain(query, parents, chain, child.table()),
                        query.stored(of(child.root()), child.table(), ""),
                        ChangeQuery.isRow("o", "r" + chain.size())));
    }

    private Set<Integer> withProposedChildren(List<Change> parents, List<ForeignKeys.Key> chain) throws SQLException {
        ForeignKeys.Side child = chain.get(chain.size() - 1).child();
        Set<Integer> found = new HashSet<>();
        if (!Change.upserts(of(child.root())).isEmpty()) {
            ChangeQuery query = new ChangeQuery(session);
            query.pairs("SELECT DISTINCT r0._rowpost_n, NULL FROM "
                            + joinChain(query, parents, chain, proposed(query, child)))
                    .forEach(pair -> found.add(pair.index()));
        }
        return found;
    }

    /** Joins the parents' rows, as {@code r0}, through each key of the chain to the given children. */
    private static String joinChain(
            ChangeQuery query, List<Change> parents, List<ForeignKeys.Key> chain, String children) {
        ForeignKeys.Side parent = chain.get(0).parent();
        StringBuilder from = new StringBuilder("(SELECT * FROM %s WHERE %s) r0"
                .formatted(
                        query.stored(parents, parent.table(), Quote.names("", parent.columns()) + " " + parent.bound()),
                        parent.bound()));
        for (int i = 1; i <= chain.size(); i++) {
            ForeignKeys.Key key = chain.get(i - 1);
            from.append(" JOIN %s r%s ON %s"
                    .formatted(
                            i == chain.size() ? children : key.child().table(), i, key.joins("r" + (i - 1), "r" + i)));
        }
        return from.toString();
    }

    /** For each of these changes, the upsert that takes its row's value, if there is one. */
    private Map<Integer, Integer> successors(List<Change> changes, ForeignKeys.Side parent) throws SQLException {
        ChangeQuery query = new ChangeQuery(session);
        String sql = "SELECT o._rowpost_n, q._rowpost_n FROM %s o JOIN %s q ON %s"
                .formatted(
                        query.stored(changes, parent.table(), Quote.names("", parent.columns())),
                        proposed(query, parent),
                        sameValue(changes, parent));
        return query.pairs(sql).stream()
                .collect(Collectors.toMap(
                        ChangeQuery.Pair::index, ChangeQuery.Pair::other, (one, other) -> one, HashMap::new));
    }

    private List<Change> withNewValue(List<Change> upserts, ForeignKeys.Side parent) throws SQLException {
        if (upserts.isEmpty() || upserts.get(0).mapping().binding().keyNames().containsAll(parent.columns())) {
            return List.of();
        }
        ChangeQuery query = new ChangeQuery(session);
        String columns = Quote.names("", parent.columns());
        String sql = "SELECT _rowpost_n, NULL FROM %s o JOIN %s q USING (_rowpost_n) WHERE (%s) IS NOT TRUE"
                .formatted(
                        query.stored(upserts, parent.table(), columns),
                        query.proposed(upserts, parent.table(), columns),
                        sameValue(upserts, parent));
        return query.pairs(sql).stream().map(pair -> at(pair.index())).toList();
    }

    /** The rows that the batch's upserts will leave in one side of a key. */
    private String proposed(ChangeQuery query, ForeignKeys.Side side) throws SQLException {
        String reading = Quote.names("", side.columns()) + " " + side.bound();
        return "(SELECT * FROM %s WHERE %s)"
                .formatted(query.proposed(Change.upserts(of(side.root())), side.table(), reading), side.bound());
    }

    private static String sameValue(List<Change> changes, ForeignKeys.Side parent) {
        return changes.get(0).mapping().binding().target().columns().stream()
                .filter(column -> parent.columns().contains(column.name()))
                .map(column -> column.matches("o", column.of("q")))
                .collect(Collectors.joining(" AND "));
    }

    /** Locks the rows, so that no one can add a reference to them before the commit. */
    private void lock(List<Change> changes) throws SQLException {
        for (List<Change> group : Change.byMapping(changes)) {
            ColumnMapping mapping = group.get(0).mapping();
            TextRows rows = Change.keys(group);
            rows.positions(
                    session,
                    "SELECT s.n FROM %s JOIN %s ON %s FOR UPDATE OF t"
                            .formatted(rows.sql(), mapping.tableSql(), mapping.hasKeySql()));
        }
    }

    /** A search that can't be made (with no right to read a parent, say) leaves the write to find the conflict. */
    private void ifAllowed(Search search) throws SQLException {
        session.run("SAVEPOINT search");
        try {
            search.run();
            session.run("RELEASE search");
        } catch (SQLException e) {
            if (!PostgresErrors.state(e).startsWith("42")) {
                throw e;
            }
            LOG.debug("A constraint of the target could not be searched: {}", PostgresErrors.message(e));
            session.run("ROLLBACK TO search; RELEASE search");
        }
    }

    private void record(List<ChangeQuery.Pair> pairs, Failure ifAbsent, BiConsumer<Change, Change> ifInBatch) {
        for (ChangeQuery.Pair pair : pairs) {
            if (pair.hasOther()) {
                ifInBatch.accept(at(pair.index()), at(pair.other()));
            } else {
                unmet.putIfAbsent(at(pair.index()), ifAbsent);
            }
        }
    }

    private List<Change> of(long root) {
        return tables.getOrDefault(root, List.of());
    }

    private Change at(int index) {
        return Objects.requireNonNull(byIndex.get(index));
    }
}
