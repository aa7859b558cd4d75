package dev.rowpost.sink.postgres;

import dev.rowpost.api.Failure;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.Optional;
import org.postgresql.util.ServerErrorMessage;

/** Finds the trigger behind an error about a missing column, which names only the trigger's function. */
final class OldTriggers {
    private static final String USING_OLD_NAME = """
            SELECT format('ALTER TABLE %s DISABLE TRIGGER %I', tgrelid::regclass, tgname), tgname
            FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid
            WHERE tgrelid = ANY (?::int8::oid || ARRAY(SELECT relid::oid FROM pg_partition_tree(?::int8::oid)))
                AND NOT tgisinternal AND tgparentid = 0 AND tgenabled <> 'D' AND strpos(?, quote_ident(proname) || '()') > 0
                AND EXISTS (SELECT FROM unnest(?::text[]) old WHERE strpos(lower(prosrc), lower(old)) > 0)
            ORDER BY 1""";

    private OldTriggers() {}

    static Optional<Failure> find(SqlSession session, Binding binding, SQLException error) throws SQLException {
        Optional<String> where = PostgresErrors.fromServer(error).map(ServerErrorMessage::getWhere);
        if (where.isEmpty() || !PostgresErrors.state(error).equals("42703")) {
            return Optional.empty();
        }
        String[] oldNames = binding.table().formerColumns().stream()
                .filter(name -> binding.target().column(name).isEmpty())
                .toArray(String[]::new);
        long table = binding.target().oid();
        return session.read(() -> session.rows(USING_OLD_NAME, table, table, where.get(), oldNames)).stream()
                .findFirst()
                .map(trigger -> Failure.of(
                                Failure.Kind.OUTAGE,
                                "the trigger %s of %s, which uses a column's former name"
                                        .formatted(trigger.get(1), binding.label()))
                        .withAdvice("Correct its function")
                        .withFix(trigger.get(0)));
    }
}
