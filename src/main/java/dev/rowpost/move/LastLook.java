package dev.rowpost.move;

import dev.rowpost.api.Table;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Notes the source's schema and the rows that can change with no event, and shows at the end whether they are the same. */
final class LastLook {
    private static final int LOOKS_WITHOUT_LOCKS = 2;
    // A write fires each of its triggers, so the queue shows it.
    private static final String ALWAYS_CAPTURED = """
            SELECT tgrelid FROM pg_trigger WHERE tgname ~ '^!rowpost_[0-9]' GROUP BY 1 HAVING bool_and(tgenabled = 'A')""";
    // Changes if one is disabled, even for a moment.
    private static final String TRIGGER_VERSIONS =
            "SELECT sum(hashtextextended(xmin::text, 0)) FROM pg_trigger WHERE starts_with(tgname, '!rowpost_')";

    private final SqlSession source;
    private final SchemaReader schemas;
    private final SqlSession.Work<WriteState> writeState;
    private final SourceWatch watch;
    private final Schema schemaBefore;

    /** Call it inside a transaction of the source, before anything is compared. */
    LastLook(
            Databases databases,
            SchemaReader schemas,
            SqlSession.Work<WriteState> writeState,
            List<Table> captured,
            Predicate<String> isIgnored)
            throws SQLException {
        this.schemas = schemas;
        this.writeState = writeState;
        source = databases.source();
        watch = new SourceWatch(source);
        schemaBefore = schemas.read();
        watch.read(TRIGGER_VERSIONS);
        Set<Long> shownByQueue = new HashSet<>(databases.withPartitions(captured));
        shownByQueue.retainAll(Set.copyOf(source.query(ALWAYS_CAPTURED, List.of(), row -> row.getLong(1))));
        for (Databases.Relation relation : databases.relations("rm")) {
            if (!shownByQueue.contains(relation.oid())
                    && !isIgnored.test(relation.name().toString())) {
                watch.add(relation);
            }
        }
    }

    SourceWatch watch() {
        return watch;
    }

    /**
     * Reads again all that was noted, and then the state. That takes time, in which a table that it has passed may change. So
     * it starts over if any transaction of the server has ended meanwhile. Some servers never stop committing, so the final
     * look locks the tables: a writer then waits, and shows in the state.
     *
     * @param before the state before anything was compared
     * @return empty if the source hasn't changed
     */
    Optional<LateChange> take(WriteState before) throws SQLException {
        for (int look = 0; look < LOOKS_WITHOUT_LOCKS; look++) {
            String snapshot = snapshot();
            Optional<LateChange> change = source.read(() -> look(before));
            if (change.isPresent() || snapshot().equals(snapshot)) {
                return change;
            }
        }
        try {
            return source.read(() -> {
                watch.lockTables();
                return look(before);
            });
        } catch (SQLException e) {
            if (!PostgresErrors.state(e).matches("42501|55P03|40P01")) {
                throw e;
            }
            return Optional.of(new LateChange(
                    "the server keeps committing, and cutover can't lock the tables whose writes cause no event: "
                            + PostgresErrors.message(e),
                    "Stop all writes, and run cutover again as a role that may write to these tables."));
        }
    }

    private Optional<LateChange> look(WriteState before) throws SQLException {
        if (watch.hasChanged() || !schemas.read().equals(schemaBefore)) {
            return before.openWriters().or(() -> Optional.of(LateChange.OF_SOURCE));
        }
        return before.changeTo(writeState.run());
    }

    private String snapshot() throws SQLException {
        return source.read(() -> source.firstText("SELECT pg_current_snapshot()"));
    }
}
