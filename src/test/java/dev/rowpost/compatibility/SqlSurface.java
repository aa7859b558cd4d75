package dev.rowpost.compatibility;

import dev.rowpost.testing.TestDatabase;
import java.util.Set;
import java.util.TreeSet;

/**
 * Reads from the catalog what callers of schema {@code rowpost} rely on, as one line for each fact. A compatible change,
 * such as a further optional argument or a further column, only adds lines.
 */
final class SqlSurface {
    /** Each number of arguments that a function takes is a call. A call that fits two functions is left out. */
    private static final String CALLS = """
            WITH calls AS (
                SELECT p.oid, p.proname, given, count(*) OVER (PARTITION BY p.proname, a.types) AS candidates,
                    format('%s(%s)', p.proname, a.arguments) AS call
                FROM pg_proc p
                CROSS JOIN generate_series(p.pronargs - p.pronargdefaults, p.pronargs::integer) given
                CROSS JOIN LATERAL (
                    SELECT array_agg(type ORDER BY n) AS types,
                        string_agg(concat_ws(' ', p.proargnames[n], type::regtype), ', ' ORDER BY n) AS arguments
                    FROM unnest(p.proargtypes) WITH ORDINALITY t (type, n) WHERE n <= given) a
                WHERE p.pronamespace = 'rowpost'::regnamespace AND p.proname !~ '^_'
            )
            SELECT format('function %s returns %s', call, pg_get_function_result(oid)) FROM calls WHERE candidates = 1
            UNION ALL
            SELECT format('function %s defaults argument %s to %s', call, n, pg_get_function_arg_default(oid, n))
            FROM calls, generate_series(given + 1, 100) n WHERE pg_get_function_arg_default(oid, n) IS NOT NULL
            UNION ALL
            SELECT format('%s may call %s', level, call)
            FROM calls, (SELECT DISTINCT access, role FROM rowpost._grant) g (level, role)
            WHERE has_function_privilege(role, oid, 'EXECUTE')""";

    private static final String COLUMNS = """
            WITH columns AS (
                SELECT c.oid, relname, attnum, attname, format_type(atttypid, atttypmod) AS type
                FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
                WHERE relnamespace = 'rowpost'::regnamespace AND relkind = 'v' AND relname !~ '^_'
            )
            SELECT format('view %s has column %s: %s %s', relname, attnum, attname, type)
            FROM columns
            UNION ALL
            SELECT format('%s may %s %s.%s %s', access, privilege, relname, attname, type)
            FROM columns, rowpost._grant, unnest('{SELECT,INSERT,UPDATE}'::text[]) privilege
            WHERE has_column_privilege(role, oid, attnum, privilege)""";

    private SqlSurface() {}

    static Set<String> read(TestDatabase database) {
        Set<String> facts = new TreeSet<>(database.lines(CALLS));
        facts.addAll(database.lines(COLUMNS));
        return facts;
    }
}
