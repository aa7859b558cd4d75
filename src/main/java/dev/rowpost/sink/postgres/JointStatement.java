package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.SqlSession;
import dev.rowpost.postgres.TextRows;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One statement with a part for each table and kind of write, so that foreign keys are checked only after all of them. */
final class JointStatement {
    // A unique index is checked for each row, so an update must take its rows in the order given. These settings leave
    // the planner only a loop over them.
    private static final String IN_ORDER = "SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off;"
            + " SET LOCAL enable_seqscan = off; SET LOCAL enable_material = off";

    private final SqlSession session;
    private final List<String> parts = new ArrayList<>();
    private final List<@Nullable Object> parameters = new ArrayList<>();

    JointStatement(SqlSession session) {
        this.session = session;
    }

    /** Adds the deletes, then the updates in this order, then the inserts. */
    JointStatement add(List<Change> changes) throws SQLException {
        for (List<Change> deletes : Change.byMapping(Change.deletes(changes))) {
            ColumnMapping mapping = deletes.get(0).mapping();
            TextRows keys = Change.keys(deletes);
            add(new WriteStatements(session, mapping).deleteSql(mapping.tableSql(), keys), keys.parameters());
        }
        Set<Change> absent = new LinkedHashSet<>();
        for (List<Change> upserts : Change.byMapping(Change.upserts(changes))) {
            WriteStatements statements =
                    new WriteStatements(session, upserts.get(0).mapping());
            statements.requireSameIdentities(upserts);
            absent.addAll(Change.except(upserts, statements.present(upserts)));
        }
        for (List<Change> ofTable :
                Change.group(Change.upserts(changes), ColumnMapping::root).values()) {
            addUpdates(
                    ofTable.stream().filter(change -> !absent.contains(change)).toList());
        }
        for (List<Change> inserts : Change.byMapping(absent)) {
            WriteStatements statements =
                    new WriteStatements(session, inserts.get(0).mapping());
            TextRows rows = statements.rows(inserts);
            add(statements.insertSql(rows), rows.parameters());
        }
        return this;
    }

    /** Adds a statement that has a {@code RETURNING} clause of one integer. */
    void add(String sql, List<@Nullable Object> values) {
        parts.add(sql);
        parameters.addAll(values);
    }

    void run() throws SQLException {
        if (parts.isEmpty()) {
            return;
        }
        // The parts run in the order in which the query reads them.
        String sql = IntStream.range(0, parts.size())
                        .mapToObj(i -> "_rowpost_" + i + " AS (" + parts.get(i) + ")")
                        .collect(Collectors.joining(", ", "WITH ", ""))
                + IntStream.range(0, parts.size())
                        .mapToObj(i -> "TABLE _rowpost_" + i)
                        .collect(Collectors.joining(" UNION ALL ", " SELECT count(*) FROM (", ") written"));
        session.run(IN_ORDER);
        session.query(sql, parameters, row -> true);
        session.run(IN_ORDER.replace("= off", "TO DEFAULT"));
    }

    /** Events from before and after DDL have different mappings, so each run of one mapping is a part. */
    @SuppressWarnings("ReferenceEquality")
    private void addUpdates(List<Change> updates) {
        int start = 0;
        for (int end = 1; end <= updates.size(); end++) {
            ColumnMapping mapping = updates.get(start).mapping();
            if (end == updates.size() || updates.get(end).mapping() != mapping) {
                WriteStatements statements = new WriteStatements(session, mapping);
                TextRows rows = statements.rows(updates.subList(start, end));
                statements.updateSql(mapping.tableSql(), rows).ifPresent(sql -> add(sql, rows.parameters()));
                start = end;
            }
        }
    }
}
