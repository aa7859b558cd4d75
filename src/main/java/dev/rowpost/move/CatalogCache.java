package dev.rowpost.move;

import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an answer that depends only on some databases' catalogs, until one of their rows changes. So a cut-over's last step
 * repeats little of the work of its first.
 */
final class CatalogCache<T> {
    // No part of a schema is in the statistics or the large objects. OTHERS has the catalogs that a plain role can't
    // read.
    private static final String CATALOGS = """
            SELECT relname FROM pg_class WHERE relnamespace = 'pg_catalog'::regnamespace AND relkind = 'r' AND NOT relisshared
                AND relname !~ '^pg_(statistic|statistic_ext_data|largeobject.*|user_mapping)$' ORDER BY 1""";
    private static final String VERSIONS =
            "(SELECT count(*) || ' ' || coalesce(sum(hashtextextended(xmin::text, 0)), 0) FROM %s WHERE %s)";
    private static final String OTHERS = """
            ARRAY(SELECT (oid, rolname)::text FROM pg_roles ORDER BY oid), ARRAY(SELECT (oid, spcname)::text FROM pg_tablespace ORDER BY oid),
            ARRAY(SELECT (umid, srvid, umuser)::text FROM pg_user_mappings ORDER BY umid),
            ARRAY(SELECT (oid, subname, subpublications)::text FROM pg_subscription ORDER BY oid),
            (SELECT datdba FROM pg_database WHERE datname = current_database())""";
    // A worker truncates Rowpost's tables all the time.
    private static final String OF_APPLICATION =
            "relnamespace NOT IN (SELECT oid FROM pg_namespace WHERE nspname IN ('rowpost', 'pg_toast'))";

    private record Entry<T>(List<Object> inputs, T answer) {}

    private @Nullable Entry<T> last;

    /** A text that changes with any DDL in the session's database. Call it inside a transaction. */
    static String stamp(SqlSession session) throws SQLException {
        String query = session.query(CATALOGS, List.of(), row -> row.getString(1)).stream()
                .map(name -> VERSIONS.formatted(name, name.equals("pg_class") ? OF_APPLICATION : "true"))
                .collect(Collectors.joining(", ", "SELECT md5(ARRAY[", "]::text || concat(" + OTHERS + "))"));
        return session.firstText(query);
    }

    /** @param inputs the stamps, which must be read first, and whatever else the answer depends on */
    T get(List<Object> inputs, SqlSession.Work<T> work) throws SQLException {
        if (last == null || !last.inputs().equals(inputs)) {
            last = new Entry<>(inputs, work.run());
        }
        return last.answer();
    }
}
