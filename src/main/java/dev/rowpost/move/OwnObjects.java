package dev.rowpost.move;

import dev.rowpost.schema.ScriptNames;
import java.util.Set;
import java.util.stream.Collectors;

/** Tells Rowpost's objects in schema {@code rowpost} from those that a user has put there, by their names. */
final class OwnObjects {
    private static final ScriptNames NAMES = new ScriptNames();

    /** The condition that {@code c}, a row of {@code pg_class} in that schema, is Rowpost's. Each queue has a lane table. */
    static final String RELATION = """
            (regexp_replace(c.relname, '^(_.*)_id_seq$', '\\1') IN (%s)
                OR c.relname IN ('flyway_schema_history', 'flyway_capture_history')
                OR c.relname ~ '^_view_pointer_\\d+$'
                OR EXISTS (SELECT FROM pg_class lane, substring(lane.relname, '^_lane_(\\d+)$') queue
                    WHERE lane.relnamespace = c.relnamespace AND c.relnamespace = to_regnamespace('rowpost')
                        AND c.relname ~ ('^_((lane|moved|parked|pointer|received|scheduled|tidied)_' || queue || '|(history|pending)_' || queue || '(_\\d{1,3})?)$')))""".formatted(list(NAMES.relations()));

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
                    WHEN 'pg_proc'::regclass THEN (SELECT starts_with(proname, '_') OR proname IN (%s) FROM pg_proc WHERE oid = d.objid)
                    WHEN 'pg_type'::regclass THEN (SELECT typname IN (%s) FROM pg_type WHERE oid = d.objid)
                    WHEN 'pg_operator'::regclass THEN EXISTS (
                        SELECT FROM pg_operator p JOIN pg_depend code ON (code.classid, code.objid) = ('pg_proc'::regclass, p.oprcode)
                        JOIN pg_extension e ON e.oid = code.refobjid WHERE p.oid = d.objid AND code.deptype = 'e' AND extname = 'hstore')
                    ELSE (o.type, o.identity) = ('extension', 'hstore') END""".formatted(RELATION, list(NAMES.routines()), list(NAMES.types()));

    private OwnObjects() {}

    private static String list(Set<String> names) {
        return names.stream().collect(Collectors.joining("', '", "'", "'"));
    }
}
