package dev.rowpost.move;

import dev.rowpost.postgres.Quote;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The schemas that a move covers, as SQL for either database.
 *
 * @param schemas their names in order, or none for all of the application's
 */
record Scope(List<String> schemas) {
    Scope {
        schemas = schemas.stream().distinct().sorted().toList();
    }

    /** The condition that this expression names a covered schema. */
    String covers(String name) {
        String usual = name + " !~ '^(pg_.*|information_schema|rowpost|rowpost_target)$'";
        return schemas.isEmpty()
                ? usual
                : schemas.stream()
                        .map(Quote::literal)
                        .collect(Collectors.joining(", ", "(" + usual + " AND " + name + " IN (", "))"));
    }

    /** A query for the OIDs of the covered schemas. */
    String namespaces() {
        return "(SELECT oid FROM pg_namespace WHERE " + covers("nspname") + ")";
    }

    /** A query for the rows of {@code pg_class} in those schemas, without the extensions' own. */
    String relations() {
        return """
                (SELECT * FROM pg_class r WHERE relnamespace IN %s
                    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = r.oid AND deptype = 'e'))""".formatted(namespaces());
    }

    @Override
    public String toString() {
        return schemas.isEmpty()
                ? "no --schema"
                : schemas.stream().map(name -> "--schema " + name).collect(Collectors.joining(" "));
    }
}
