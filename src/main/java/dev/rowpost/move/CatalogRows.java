package dev.rowpost.move;

import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Builds a query for the objects in every system catalog of a database. It asks the server for its catalogs and their
 * columns, so whatever isn't excepted here is compared, also what a later version adds.
 */
final class CatalogRows {
    /** @param references the catalog whose OIDs it holds, or an empty text */
    private record Column(String name, String type, String references) {}

    /** Catalogs that hold rows of users, secrets, or what {@code facts.sql} reads as part of another object. */
    private static final String NO_OBJECTS = "pg_largeobject_metadata|pg_user_mapping|pg_enum";

    /** Catalogs whose rows {@code facts.sql} describes in full. */
    private static final String DESCRIBED =
            "pg_(attrdef|collation|constraint|default_acl|extension|namespace|policy|proc"
                    + "|rewrite|statistic_ext|trigger)";

    /** Columns that {@code facts.sql} describes, or that tell of the object's storage and use. */
    private static final String SKIPPED_COLUMNS =
            "oid|rel(name|namespace|type|filenode|tablespace|pages|tuples|all.*|toastrelid|has.*"
                    + "|persistence|kind|natts|checks|.*rowsecurity|is.*|replident|rewrite|frozenxid|minmxid|options|partbound)"
                    + "|typ(array|relid|default|defaultbin|ndims)"
                    + "|att(relid|name|typid|len|num|cacheoff|typmod|ndims|byval|align|storage|compression|notnull|has.*|identity"
                    + "|generated|is.*|inhcount|collation|stattarget|options|missingval)|prqual|prattrs";

    /** For a catalog, the one that has more of each object. Its first column is the object's OID. */
    private static final Map<String, String> DETAILS = Map.of(
            "pg_proc", "pg_aggregate",
            "pg_type", "pg_range",
            "pg_class", "pg_foreign_table",
            "pg_ts_config", "pg_ts_config_map");

    private static final String COLUMNS = """
            SELECT relname, attname, atttypid::regtype, coalesce((
                SELECT pktable::text FROM pg_get_catalog_foreign_keys() WHERE fktable = c.oid AND fkcols = ARRAY[attname::text] AND pkcols = '{oid}'), '')
            FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0
            WHERE relnamespace = 'pg_catalog'::regnamespace AND relkind = 'r' AND NOT relisshared ORDER BY relname, attnum""";
    private static final String OTHER_OBJECTS = """
            SELECT 'pg_user_mapping'::regclass, umid, 0, NULL, NULL, NULL, '{}' FROM pg_user_mappings
            UNION ALL
            SELECT 'pg_subscription'::regclass, s.oid, 0, NULL, NULL, NULL, jsonb_build_object('subpublications', subpublications)
            FROM pg_subscription s JOIN pg_database d ON d.oid = subdbid WHERE datname = current_database()""";

    private final Map<String, List<Column>> catalogs = new LinkedHashMap<>();

    private CatalogRows() {}

    /** The definition of {@code catalog_row}, for a {@code WITH} clause. */
    static String sql(SqlSession session) throws SQLException {
        CatalogRows rows = new CatalogRows();
        for (List<String> row : session.rows(COLUMNS)) {
            rows.catalogs
                    .computeIfAbsent(row.get(0), name -> new ArrayList<>())
                    .add(new Column(row.get(1), row.get(2), row.get(3)));
        }
        List<String> queries = new ArrayList<>();
        rows.catalogs.forEach((name, columns) -> {
            if (columns.get(0).name().equals("oid") && !name.matches(NO_OBJECTS)) {
                queries.add(rows.objects(name, columns));
            }
        });
        queries.add("""
                SELECT 'pg_class'::regclass, attrelid, attnum, attrelid, relowner, attacl, %s
                FROM pg_attribute c JOIN pg_class r ON r.oid = attrelid
                WHERE attrelid >= 16384 AND attnum > 0 AND NOT attisdropped AND relkind NOT IN ('i', 'I', 't', 'S')""".formatted(rows.values("pg_attribute", 0)));
        queries.add(OTHER_OBJECTS);
        return "catalog_row (classid, objid, subid, relid, owner, acl, other_columns) AS ("
                + String.join("\nUNION ALL ", queries) + ")";
    }

    private String objects(String catalog, List<Column> columns) {
        String values = catalog.matches(DESCRIBED) ? "'{}'::jsonb" : values(catalog, 0);
        String details = DETAILS.get(catalog);
        if (details != null) {
            values +=
                    " || jsonb_build_object('%1$s', (SELECT jsonb_agg(v ORDER BY v::text COLLATE \"C\") FROM %1$s d, LATERAL (SELECT %2$s AS v) v WHERE d.%3$s = c.oid))"
                            .formatted(
                                    details,
                                    values(details, 1),
                                    columnsOf(details).get(0).name());
        }
        if (catalog.equals("pg_publication_rel")) {
            values += """
                     || jsonb_build_object('rows and columns', (SELECT jsonb_agg(jsonb_build_array(to_jsonb(t) -> 'rowfilter', to_jsonb(t) -> 'attnames'))
                        FROM pg_publication_tables t JOIN pg_publication p USING (pubname)
                        WHERE p.oid = prpubid AND format('%I.%I', schemaname, tablename) = prrelid::regclass::text
                            AND (to_jsonb(c) ->> 'prqual' IS NOT NULL OR to_jsonb(c) ->> 'prattrs' IS NOT NULL)))""";
        }
        // Lower OIDs are PostgreSQL's own, but for the schema public.
        return "SELECT tableoid, oid, 0, %s, %s, %s, %s FROM %s c WHERE oid >= 16384 OR oid = 2200 AND tableoid = 'pg_namespace'::regclass"
                .formatted(
                        catalog.equals("pg_class")
                                ? "oid"
                                : catalog.equals("pg_type") ? "NULL::oid" : first(columns, "oid", "pg_class"),
                        first(columns, "oid", "pg_authid"),
                        first(columns, "aclitem[]", ""),
                        values,
                        catalog);
    }

    private static String first(List<Column> columns, String type, String references) {
        Optional<Column> found = columns.stream()
                .filter(column ->
                        column.type().equals(type) && column.references().equals(references))
                .findFirst();
        return found.map(Column::name).orElse("NULL::" + type);
    }

    /** A JSON object of the columns, with each OID replaced by its object's name. */
    private String values(String catalog, int skip) {
        return columnsOf(catalog).stream()
                .skip(skip)
                .filter(column -> !column.name().matches(SKIPPED_COLUMNS)
                        && !column.type().equals("aclitem[]")
                        && !column.references().equals("pg_authid"))
                .map(column -> "'" + column.name() + "', " + value(column))
                .collect(Collectors.joining(", ", "jsonb_build_object(", ")"));
    }

    private static String value(Column column) {
        String name = "(pg_identify_object('" + column.references() + "'::regclass, nullif(%s::oid, 0), 0)).identity";
        if (column.name().endsWith("options") && column.type().equals("text[]")) {
            // pg_dump sorts the options of a foreign server or table.
            return "ARRAY(SELECT o FROM unnest(" + column.name() + ") o ORDER BY o COLLATE \"C\")::text";
        }
        if (column.references().isEmpty()) {
            return column.name() + "::text";
        }
        return column.type().matches("oid|reg.*")
                ? name.formatted(column.name())
                : "ARRAY(SELECT " + name.formatted("e") + " FROM unnest(" + column.name() + ") e)";
    }

    private List<Column> columnsOf(String catalog) {
        return catalogs.getOrDefault(catalog, List.of());
    }
}
