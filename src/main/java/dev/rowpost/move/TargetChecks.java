package dev.rowpost.move;

import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;

/** Finds what keeps the target from taking the source's schema and rows. Both sessions are in a transaction. */
record TargetChecks(SqlSession source, SqlSession target, MoveOptions options, Findings findings) {
    static final String MAJOR_VERSION = "SELECT current_setting('server_version_num')::integer / 10000";

    private static final String UNWRITABLE = """
            SELECT problem, fix FROM (SELECT quote_ident(current_user) AS role, quote_ident(current_database()) AS name) this, LATERAL (VALUES
                (pg_is_in_recovery(), 'the target is a standby', 'Give the URL of a primary.'),
                (current_setting('default_transaction_read_only')::boolean, 'the target is read-only for the role ' || role,
                    format('In the target: ALTER ROLE %s IN DATABASE %s SET default_transaction_read_only = off;', role, name)),
                (NOT has_database_privilege(current_database(), 'CREATE'), format('the role %s may not create schemas in the target', role),
                    format('As the target''s owner: GRANT CREATE ON DATABASE %s TO %s;', name, role))
            ) found (applies, problem, fix) WHERE applies""";
    // An extension's own objects don't count, nor does what belongs to a table, such as its sequence.
    private static final String OBJECTS = """
            SELECT type || ' ' || identity FROM pg_depend d, pg_identify_object(classid, objid, 0)
            WHERE refclassid = 'pg_namespace'::regclass AND refobjid IN %s AND deptype = 'n' AND classid <> 'pg_extension'::regclass
                AND NOT EXISTS (SELECT FROM pg_depend part WHERE (part.classid, part.objid) = (d.classid, d.objid) AND part.deptype IN ('e', 'a', 'i'))
            ORDER BY classid <> 'pg_class'::regclass, objid""";
    // The column for ICU's locale came in PostgreSQL 15, and has had two names.
    private static final String LOCALE = """
            SELECT pg_encoding_to_char(encoding), datcollate, datctype, coalesce(j ->> 'datlocprovider', 'c'), coalesce(j ->> 'datlocale', j ->> 'daticulocale')
            FROM pg_database d, to_jsonb(d) j WHERE datname = current_database()""";

    /** Returns whether it makes sense to try the schema in the target. */
    boolean run() throws SQLException {
        if (isSameDatabase()) {
            findings.add("the source and the target are the same database", "Give --to the URL of a new, empty one.");
            return false;
        }
        int before = findings.obstacles().size();
        int from = Integer.parseInt(source.firstText(MAJOR_VERSION));
        int to = Integer.parseInt(target.firstText(MAJOR_VERSION));
        if (to < from) {
            findings.add(
                    "the target is PostgreSQL %d, which is older than the source's %d".formatted(to, from),
                    "Use a server of version " + from + " or later.");
        }
        target.rows(UNWRITABLE).forEach(row -> findings.add(row.get(0), row.get(1)));
        List<String> objects =
                target.query(OBJECTS.formatted(options.scope().namespaces()), List.of(), row -> row.getString(1));
        if (!objects.isEmpty()) {
            findings.add(
                    "the target isn't empty: it has " + Findings.list(objects),
                    "Create a new database for it. Rowpost drops nothing there.");
        }
        boolean canTry = findings.obstacles().size() == before;
        checkLocale();
        checkRowSecurity();
        return canTry;
    }

    /** Two URLs can lead to one database, and a clone has its original's identifiers. Only the same database sees a lock. */
    private boolean isSameDatabase() throws SQLException {
        long key = ThreadLocalRandom.current().nextLong();
        target.rows("SELECT pg_advisory_xact_lock(?)", key);
        return source.rows("SELECT pg_try_advisory_xact_lock(?)", key).equals(List.of(List.of("f")));
    }

    private void checkLocale() throws SQLException {
        List<String> from = source.rows(LOCALE).get(0);
        List<String> to = target.rows(LOCALE).get(0);
        String create = "CREATE DATABASE %s TEMPLATE template0 %s;"
                .formatted(target.firstText("SELECT quote_ident(current_database())"), clauses(from));
        // UTF8 has every character of the other encodings, and SQL_ASCII doesn't say what its bytes mean.
        if (!from.get(0).equals(to.get(0))
                && (!to.get(0).equals("UTF8") || from.get(0).equals("SQL_ASCII"))) {
            findings.add(
                    "the source's encoding is %s, and the target's %s may not take its text"
                            .formatted(from.get(0), to.get(0)),
                    "Create the target again: " + create);
        } else if (!normalized(from).equals(normalized(to))
                && !options.leftBehind().contains(MoveOptions.LOCALE)) {
            findings.add(
                    "text may sort or compare differently: the source has %s, and the target %s"
                            .formatted(clauses(from), clauses(to)),
                    "Accept that with --leave-behind locale, or create the target again: " + create);
        }
    }

    private static String clauses(List<String> locale) {
        return "ENCODING '%s' LC_COLLATE '%s' LC_CTYPE '%s'".formatted(locale.get(0), locale.get(1), locale.get(2))
                + switch (locale.get(3)) {
                    case "i" -> " LOCALE_PROVIDER icu ICU_LOCALE '" + locale.get(4) + "'";
                    case "b" -> " LOCALE_PROVIDER builtin BUILTIN_LOCALE '" + locale.get(4) + "'";
                    default -> "";
                };
    }

    /** Hosts spell one locale as {@code en_US.UTF-8} or as {@code en_US.utf8}. */
    private static List<String> normalized(List<String> locale) {
        return locale.stream()
                .map(name -> name.toLowerCase(Locale.ROOT).replace("-", "").replaceFirst("^posix$", "c"))
                .toList();
    }

    private void checkRowSecurity() throws SQLException {
        List<String> forced = source.query(
                "SELECT oid::regclass FROM %s c WHERE relrowsecurity AND relforcerowsecurity ORDER BY oid"
                        .formatted(options.scope().relations()),
                List.of(),
                row -> row.getString(1));
        String role = target.firstText(
                "SELECT rolname FROM pg_roles WHERE rolname = current_user AND NOT (rolsuper OR rolbypassrls)");
        if (!forced.isEmpty() && !role.isEmpty()) {
            findings.add(
                    "row security would keep the target's role from writing all rows of " + Findings.list(forced),
                    "As a superuser in the target: ALTER ROLE " + Quote.name(role) + " BYPASSRLS;");
        }
    }
}
