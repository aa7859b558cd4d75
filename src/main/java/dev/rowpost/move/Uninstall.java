package dev.rowpost.move;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Removes Rowpost's triggers, grants and schema in one transaction. The extension hstore stays, unless it is in that schema,
 * where Rowpost installs it if the database has no schema public.
 */
public final class Uninstall {
    /**
     * The outcome.
     *
     * @param obstacles what would be lost or broken; unless forced, nothing was removed if there is any
     * @param revokes statements for the grants that only another role can revoke
     */
    public record Result(boolean removed, List<String> obstacles, List<String> revokes) {}

    public static final String REMOVED =
            "Rowpost is removed. The extension hstore stays, unless it was in schema rowpost.";

    private static final String OBSTACLES = """
            SELECT format('queue %s has %s undelivered events', queue, pending + scheduled + leased + retrying + held + failed)
            FROM rowpost.queues WHERE pending + scheduled + leased + retrying + held + failed > 0 AND queue <> ?
            UNION ALL
            SELECT DISTINCT format('queue %s has a backfill running', queue) FROM rowpost.backfills WHERE state = 'running' AND queue <> ?
            UNION ALL
            SELECT format('function %s calls rowpost.%s', oid::regprocedure, called)
            FROM pg_proc, unnest('{emit,publish,cancel,receive}'::text[]) called
            WHERE pronamespace <> 'rowpost'::regnamespace AND prosrc ~* ('\\m' || called || '"?\\s*\\(')
                AND (concat(prosrc, proconfig) ~* '\\mrowpost\\M' OR called = 'emit' AND NOT EXISTS (
                    SELECT FROM pg_proc other WHERE other.proname = 'emit' AND other.pronamespace <> 'rowpost'::regnamespace))
            UNION ALL
            SELECT DISTINCT format('%s %s depends on schema rowpost, and would be dropped with it', o.type, o.identity)
            FROM pg_depend d, pg_identify_object(d.refclassid, d.refobjid, 0) r, pg_identify_object(d.classid, d.objid, d.objsubid) o
            WHERE d.deptype = 'n' AND d.refobjid >= 16384 AND r.schema = 'rowpost' AND o.schema IS DISTINCT FROM 'rowpost'
                AND o.identity !~ '^"!rowpost_|(^| )(on|for|of) rowpost\\.'
              AND NOT EXISTS (SELECT FROM pg_depend member JOIN pg_extension e ON e.oid = member.refobjid
                              WHERE (member.classid, member.objid, member.deptype) = (d.classid, d.objid, 'e') AND extname = 'hstore')
            UNION ALL
            SELECT format('%s %s is in schema rowpost, and would be dropped with it', type, identity) FROM (""" + OwnObjects.OTHERS + ") others";
    private static final String GRANTS = """
            SELECT DISTINCT format('REVOKE %s ON %s FROM %s', array_to_string(c.granted, ', '), m, rowpost._owner()), pg_has_role(r.relowner, 'USAGE')
            FROM (SELECT source, granted FROM rowpost._capture UNION ALL SELECT base_table, granted FROM rowpost._link) c,
                rowpost._members(c.source) m JOIN pg_class r ON r.oid = m
            WHERE c.granted <> '{}' AND r.relowner <> rowpost._owner()
            UNION ALL
            SELECT format('REVOKE SELECT ON SEQUENCE %s FROM %s', sequence, rowpost._owner()), pg_has_role(relowner, 'USAGE')
            FROM rowpost._lent_sequence JOIN pg_class ON oid = sequence WHERE relkind = 'S' AND relowner <> rowpost._owner()
            UNION ALL
            SELECT format('REVOKE USAGE ON SCHEMA %I FROM %s', nspname, rowpost._owner()), pg_has_role(nspowner, 'USAGE')
            FROM rowpost._lent_schema JOIN pg_namespace ON nspname = schema_name WHERE nspowner <> rowpost._owner()""";
    // Workers wait for the lanes, writers for their tables and emit for the pending tables, so no event can come after
    // the count.
    private static final String LOCK = """
            SET LOCAL lock_timeout = '60s'; SET LOCAL client_min_messages = warning;
            DO $$ DECLARE q integer; BEGIN
                PERFORM rowpost._lock_installation();
                FOR q IN SELECT id FROM rowpost._queue ORDER BY id FOR NO KEY UPDATE LOOP
                    EXECUTE format('LOCK TABLE rowpost._lane_%s', q);
                END LOOP;
                PERFORM rowpost._lock_tables(ARRAY(
                    SELECT DISTINCT tgrelid FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid WHERE pronamespace = 'rowpost'::regnamespace
                    UNION ALL SELECT oid FROM pg_class WHERE relnamespace = 'rowpost'::regnamespace AND relkind = 'r' AND relname ~ '^_pending_'), true);
            END $$;
            SET LOCAL lock_timeout = '2s'""";

    private Uninstall() {}

    public static Result run(SqlSession session, boolean force) throws SQLException {
        return run(session, force, "");
    }

    /** @param givenUp the queue whose undelivered events are no obstacle, or an empty text */
    static Result run(SqlSession session, boolean force, String givenUp) throws SQLException {
        List<String> owner = session.read(() -> session.rows(
                        "SELECT nspowner::regrole, pg_has_role(nspowner, 'USAGE') FROM pg_namespace WHERE nspname = 'rowpost'")
                .get(0));
        if (!owner.get(1).equals("t")) {
            throw new ConfigurationException(
                    "only the owner of schema rowpost can uninstall it; connect as " + owner.get(0));
        }
        // A refusal shouldn't keep the application waiting, so the first look takes no lock.
        List<String> early = session.read(() -> obstacles(session, givenUp));
        if (!force && !early.isEmpty()) {
            return new Result(false, early, List.of());
        }
        return session.write(() -> {
            session.run(LOCK);
            List<String> obstacles = obstacles(session, givenUp);
            if (!force && !obstacles.isEmpty()) {
                return new Result(false, obstacles, List.of());
            }
            List<String> revokes = new ArrayList<>();
            for (List<String> grant : session.rows(GRANTS)) {
                if (grant.get(1).equals("t")) {
                    session.run(grant.get(0));
                } else {
                    revokes.add(grant.get(0) + ";");
                }
            }
            session.run("DROP SCHEMA rowpost CASCADE");
            return new Result(true, obstacles, revokes);
        });
    }

    private static List<String> obstacles(SqlSession session, String givenUp) throws SQLException {
        return session.query(OBSTACLES, List.of(givenUp, givenUp), row -> row.getString(1));
    }
}
