package dev.rowpost.move;

import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.Optional;

/** Removes a move's own objects from the target. It drops nothing of the user's. */
final class TargetCleanup {
    private TargetCleanup() {}

    /** Returns whether the schema {@code rowpost_target} is gone. It stays if another queue's sink or the user has something in it. */
    static boolean run(PostgresUrl url, SqlSession target) throws SQLException {
        TargetWatch.removeLeftovers(url.dataSource());
        return target.write(() -> dropTables(target));
    }

    private static boolean dropTables(SqlSession target) throws SQLException {
        Optional<MoveRecord> move = MoveRecord.read(target);
        if (move.isEmpty()) {
            return target.firstText("SELECT to_regnamespace('rowpost_target')").isEmpty();
        }
        target.run("SET LOCAL client_min_messages = warning; DROP TABLE rowpost_target.move");
        if (!move.get().createdSchema()) {
            return false;
        }
        try {
            target.run(
                    "SAVEPOINT schema; DROP TABLE IF EXISTS rowpost_target.applied_events; DROP SCHEMA IF EXISTS rowpost_target");
            return true;
        } catch (SQLException e) {
            if (!PostgresErrors.state(e).equals("2BP01")) {
                throw e;
            }
            target.run("ROLLBACK TO schema");
            return false;
        }
    }
}
