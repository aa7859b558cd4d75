package dev.rowpost.move;

/** Tells Rowpost's objects in schema {@code rowpost} from those that a user has put there, by their names. */
final class OwnObjects {
    /** The condition that {@code c}, a row of {@code pg_class} in that schema, is Rowpost's. Each queue has a lane table. */
    static final String RELATION = """
            (c.relname IN ('backfills', 'captures', 'events', 'links', 'problems', 'queues', 'repairs', '_all_events', '_event_id',
                    '_lastval', '_no_lastval', 'flyway_schema_history', 'flyway_capture_history')
                OR c.relname ~ ('^_(active_producer|backfill|backfill_skip|capture|captured_schema|change|grant|history'
                    || '|installation|lane|lent_schema|lent_sequence|link|parked|pending|producer|queue|replay'
                    || '|seal|seen_definition|segment|shape|since_crash|stale|suspicion|view|view_failure)(_id_seq)?$')
                OR c.relname IN ('endpoints', '_endpoint', '_endpoint_health', '_endpoint_state', '_remembered')
                OR c.relname ~ '^_(check_pace|copy_id|copy_state|cut|repair|repair_id_seq|repair_key|unexplained_key)$'
                OR c.relname ~ '^_(follow_failure|left_out|new_copy|new_partition)(_id_seq)?$'
                OR c.relname ~ '^(subscriptions|_subscription|_subscription_id_seq|_scheduled)$'
                OR c.relname ~ '^_(change_in_part|open_view_part|view_pointer_\\d+)$'
                OR EXISTS (SELECT FROM pg_class lane, substring(lane.relname, '^_lane_(\\d+)$') queue
                    WHERE lane.relnamespace = c.relnamespace AND c.relnamespace = to_regnamespace('rowpost')
                        AND c.relname ~ ('^_((lane|moved|parked|pointer|received|scheduled|tidied)_' || queue || '|(history|pending)_' || queue || '(_\\d{1,3})?)$')))""";

    /**
     * The type and name of each other object in the schema. What belongs to a table or an extension isn't listed besides
     * it. Rowpost's operators are those for hstore, which it installs here if there is no schema public.
     */
    static final String OTHERS = """
            SELECT o.type, o.identity FROM pg_depend d, pg_identify_object(d.classid, d.objid, 0) o
            WHERE d.refclassid = 'pg_namespace'::regclass AND d.refobjid = 'rowpost'::regnamespace AND d.deptype = 'n'
                AND NOT EXISTS (SELECT FROM pg_depend part WHERE (part.classid, part.objid) = (d.classid, d.objid)
                    AND (part.deptype = 'e' OR o.type = 'sequence' AND part.deptype IN ('a', 'i')))
                AND NOT CASE d.classid
                    WHEN 'pg_class'::regclass THEN (SELECT %s FROM pg_class c WHERE c.oid = d.objid)
                    WHEN 'pg_proc'::regclass THEN (SELECT starts_with(proname, '_') OR proname IN ('accept_copy', 'alter_queue', 'backfill',
                        'set_endpoint', 'rotate_endpoint_secret', 'disable_endpoint', 'enable_endpoint', 'drop_endpoint',
                        'cancel_backfill', 'cancel_repair', 'cancel_replay', 'confirm_repair',
                        'capture', 'capture_schema', 'capture_view', 'create_queue', 'discard', 'drop_queue', 'emit',
                        'ack', 'cancel', 'extend_lease', 'maintain', 'nack', 'publish', 'receive', 'subscribe', 'to_row', 'unsubscribe',
                        'grant_access', 'pause', 'purge', 'replay', 'requeue', 'resume', 'revoke_access', 'uncapture')
                        FROM pg_proc WHERE oid = d.objid)
                    WHEN 'pg_operator'::regclass THEN EXISTS (
                        SELECT FROM pg_operator p JOIN pg_depend code ON (code.classid, code.objid) = ('pg_proc'::regclass, p.oprcode)
                        JOIN pg_extension e ON e.oid = code.refobjid WHERE p.oid = d.objid AND code.deptype = 'e' AND extname = 'hstore')
                    ELSE (o.type, o.identity) IN (('type', 'rowpost._image'), ('type', 'rowpost._next_event'), ('type', 'rowpost._received'),
                        ('type', 'rowpost._queue_name'), ('extension', 'hstore')) END""".formatted(RELATION);

    private OwnObjects() {}
}
