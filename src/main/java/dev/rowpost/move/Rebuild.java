package dev.rowpost.move;

import dev.rowpost.postgres.Quote;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The statements that move a table's rows into a new one of the same name. No {@code ALTER TABLE} partitions a table or
 * reorders its columns.
 *
 * @param setAside runs before the new table is created
 * @param fill runs after it and its partitions
 */
record Rebuild(String setAside, String fill) {
    // The columns of a table that has nothing else that a DROP would lose, as one that the sink has created.
    private static final String BARE_COLUMNS = """
            SELECT attname FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
            WHERE c.oid = ?::int8::oid AND relkind = 'r' AND NOT relispartition AND NOT relrowsecurity AND relacl IS NULL
                AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhrelid = c.oid)
                AND NOT EXISTS (SELECT FROM pg_depend d WHERE (refclassid, refobjid) IN ((c.tableoid, c.oid), ('pg_type'::regclass, reltype))
                    AND NOT (classid = 'pg_type'::regclass AND deptype = 'i' OR (classid, objid) = (c.tableoid, reltoastrelid)
                        OR classid = 'pg_constraint'::regclass AND objid IN (SELECT oid FROM pg_constraint WHERE conrelid = c.oid AND contype IN ('p', 'n'))))
            ORDER BY attname""";
    private static final String COLUMNS = """
            SELECT attname FROM pg_attribute WHERE attrelid = ?::int8::oid AND attnum > 0 AND NOT attisdropped ORDER BY attname""";
    private static final String COPIED = """
            SELECT attname, quote_ident(attname), format_type(atttypid, -1) FROM pg_attribute
            WHERE attrelid = ?::int8::oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum""";

    /** Empty if that would lose something that only the target's table has. */
    static Optional<Rebuild> of(Databases databases, Fact original, Fact copy) throws SQLException {
        long from = original.subject().relationOid();
        long to = copy.subject().relationOid();
        if (!databases.target().rows(BARE_COLUMNS, to).equals(databases.source().rows(COLUMNS, from))) {
            return Optional.empty();
        }
        String table = copy.subject().relation();
        String oldName = "rowpost_old_" + to;
        String old = databases
                .target()
                .rows(
                        "SELECT relnamespace::regnamespace || '.' || ? FROM pg_class WHERE oid = ?::int8::oid",
                        oldName,
                        to)
                .get(0)
                .get(0);
        Map<String, String> copyTypes = new HashMap<>();
        databases.target().rows(COPIED, to).forEach(column -> copyTypes.put(column.get(0), column.get(2)));
        List<String> names = new ArrayList<>();
        List<String> values = new ArrayList<>();
        for (List<String> column : databases.source().rows(COPIED, from)) {
            String type = column.get(2);
            String copyType = copyTypes.getOrDefault(column.get(0), type);
            names.add(column.get(1));
            values.add(copyType.equals(type) ? column.get(1) : Casts.of(column.get(1), copyType, type));
        }
        // In one statement, so that the rows stay if the INSERT fails.
        String block = "BEGIN INSERT INTO %s (%s) SELECT %s FROM %s; DROP TABLE %4$s; END"
                .formatted(table, String.join(", ", names), String.join(", ", values), old);
        return Optional.of(new Rebuild("ALTER TABLE " + table + " RENAME TO " + oldName, "DO " + Quote.literal(block)));
    }
}
