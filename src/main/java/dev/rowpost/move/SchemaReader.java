package dev.rowpost.move;

import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads one database's {@link Schema}, and reads it again only if a row of its catalogs has changed. */
final class SchemaReader {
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

    private record Cached(String stamp, Schema schema) {}

    private final SqlSession session;
    private final int version;
    private @Nullable String stampQuery;
    private @Nullable Cached cached;

    /** @param version as for {@link Schema#read} */
    SchemaReader(SqlSession session, int version) {
        this.session = session;
        this.version = version;
    }

    /** Call it inside a transaction. */
    Schema read() throws SQLException {
        if (stampQuery == null) {
            stampQuery = session.query(CATALOGS, List.of(), row -> row.getString(1)).stream()
                    .map(name -> VERSIONS.formatted(name, name.equals("pg_class") ? OF_APPLICATION : "true"))
                    .collect(Collectors.joining(", ", "SELECT md5(ARRAY[", "]::text || concat(" + OTHERS + "))"));
        }
        String stamp = session.firstText(stampQuery);
        if (cached == null || !cached.stamp().equals(stamp)) {
            cached = new Cached(stamp, Schema.read(session, version, Map.of()));
        }
        return cached.schema();
    }

    /** With the names that relations have in the target. */
    Schema read(Map<String, String> copyNames) throws SQLException {
        return copyNames.isEmpty() ? read() : Schema.read(session, version, copyNames);
    }
}
