package dev.rowpost.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.tools.Session;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Compares a {@link MigrationTrial}'s databases by their text, with no help from Rowpost. */
final class CopyCheck {
    /** Each relation that must have a copy, the names that it has had, and the columns that are sent. */
    private static final String COMPARED = """
            SELECT oid::regclass::text COLLATE "C", obj_description(oid, 'pg_class'), (
                SELECT string_agg(format('%I::text', attname), ', ' ORDER BY attnum) FROM pg_attribute
                WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attname NOT LIKE 'secret%')
            FROM pg_class c
            WHERE relkind IN ('r', 'p', 'v') AND oid >= 16384 AND relnamespace <> 'rowpost'::regnamespace
                AND obj_description(oid, 'pg_class') IS NOT NULL
            ORDER BY 1""";

    private final Session source;
    private final Session target;
    private final int permanentRows;
    private final Set<String> onceEqual = new TreeSet<>();

    CopyCheck(Session source, Session target, int permanentRows) {
        this.source = source;
        this.target = target;
        this.permanentRows = permanentRows;
    }

    /** A line for each table whose copy is missing or different. */
    List<String> differences() {
        List<String> differences = new ArrayList<>();
        for (List<String> table : source.rows(COMPARED)) {
            Stream.of(table.get(1).split(" "))
                    .filter(name -> target.text("SELECT to_regclass(?) IS NOT NULL", name)
                            .equals("t"))
                    .reduce((earlier, later) -> later)
                    .map(copy -> difference(table.get(0), copy, table.get(2)))
                    .orElse(Optional.of("is missing"))
                    .ifPresent(difference -> differences.add("the copy of " + table.get(0) + " " + difference));
        }
        return differences;
    }

    private Optional<String> difference(String table, String copy, String columns) {
        String select = "SELECT ROW(" + columns + ")::text FROM ";
        List<String> rows = source.lines(select + table);
        List<String> copied;
        try {
            copied = target.lines(select + copy);
        } catch (Session.Failure e) {
            return Optional.of("can't be read: " + e.getMessage());
        }
        List<String> lacking = without(rows, copied);
        List<String> extra = without(copied, rows);
        if (lacking.isEmpty() && copied.size() == rows.size()) {
            onceEqual.add(copy);
            return Optional.empty();
        }
        return Optional.of("lacks %d rows, such as %s, and has %d others, such as %s"
                .formatted(
                        lacking.size(),
                        lacking.stream().limit(1).toList(),
                        extra.size(),
                        extra.stream().limit(1).toList()));
    }

    private static List<String> without(List<String> rows, List<String> others) {
        Set<String> known = new HashSet<>(others);
        return rows.stream().filter(row -> !known.contains(row)).toList();
    }

    /** No secret is in the queue or the target, and no copy has been emptied, not even that of a dropped table. */
    void assertNoHarm() {
        assertThat(source.lines("SELECT DISTINCT source FROM rowpost.events e WHERE e::text LIKE '%SECRET%'"))
                .as("tables with a secret in their events")
                .isEmpty();
        assertThat(target.lines("SELECT oid::regclass FROM pg_class WHERE relkind = 'r' AND oid >= 16384"))
                .filteredOn(
                        copy -> target.number("SELECT count(*) FROM " + copy + " t WHERE t::text LIKE '%SECRET%'") > 0)
                .as("copies with a secret")
                .isEmpty();
        assertThat(onceEqual)
                .filteredOn(copy -> target.number("SELECT count(*) FROM " + copy) < permanentRows)
                .as("copies that have lost rows which were never deleted")
                .isEmpty();
    }
}
