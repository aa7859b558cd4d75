package dev.rowpost.move;

import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Tells whether two definitions differ only in how they are printed. PostgreSQL's versions print a view differently, and
 * one version prints some expressions differently after a dump and a restore. So the target reads each of the two into a
 * temporary object, prints that, and rolls it back.
 */
final class Probe {
    private static final String PRINTED = """
            WITH twin AS (SELECT * FROM pg_class WHERE relnamespace = pg_my_temp_schema())
            SELECT coalesce(string_agg(def, '; ' ORDER BY def), '') FROM (
                SELECT concat(CASE relkind WHEN 'v' THEN pg_get_viewdef(oid) WHEN 'i' THEN pg_get_indexdef(oid) END, reloptions) FROM twin
                UNION ALL SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = pg_my_temp_schema()
                UNION ALL SELECT attgenerated::text || pg_get_expr(adbin, adrelid)
                    FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum) WHERE adrelid IN (SELECT oid FROM twin)
                UNION ALL SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE tgrelid IN (SELECT oid FROM twin) AND NOT tgisinternal
                UNION ALL SELECT pg_get_ruledef(oid) FROM pg_rewrite WHERE ev_class IN (SELECT oid FROM twin) AND rulename <> '_RETURN'
                UNION ALL SELECT ROW(polcmd, polpermissive, polroles, pg_get_expr(polqual, polrelid), pg_get_expr(polwithcheck, polrelid))::text
                    FROM pg_policy WHERE polrelid IN (SELECT oid FROM twin)
                UNION ALL SELECT pg_get_functiondef(oid) FROM pg_proc WHERE pronamespace = pg_my_temp_schema()
            ) printed (def)""";

    private Probe() {}

    /** Takes the target, inside a transaction that may write. */
    static boolean areSame(SqlSession target, Fact a, Fact b) throws SQLException {
        Optional<String> printed = print(target, a);
        return printed.isPresent() && printed.equals(print(target, b));
    }

    /** Empty if the target refuses the definition. */
    private static Optional<String> print(SqlSession target, Fact fact) throws SQLException {
        String probe = fact.probe();
        if (probe == null) {
            return Optional.empty();
        }
        Fact.Subject subject = fact.subject();
        try {
            return target.peek(() -> {
                if (!subject.relation().isEmpty() && !fact.definesRelation()) {
                    target.run("CREATE TABLE %s (LIKE %s)".formatted(subject.twin(), subject.relation()));
                }
                target.run("SET LOCAL check_function_bodies = off; " + probe);
                return Optional.of(target.firstText(PRINTED));
            });
        } catch (SQLException e) {
            if (PostgresErrors.state(e).matches("(0A|22|3F|42|P0)...")) {
                return Optional.empty();
            }
            throw e;
        }
    }
}
