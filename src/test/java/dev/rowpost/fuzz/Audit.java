package dev.rowpost.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.tools.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/** The property: a copy equals its source by each value's text, or else {@code problems} says so and its fix mends it. */
record Audit(Session source, Session copy, Operator operator, Journal journal) {
    void check(List<Table> tables) throws SQLException, InterruptedException {
        journal.note("audit", "--");
        operator.deliver();
        List<String> problems = operator.problems();
        problems.forEach(problem -> journal.note("problem", "-- " + problem));
        for (Table table : tables) {
            boolean doubted = problems.stream()
                            .anyMatch(problem -> problem.startsWith("the copy of " + table.sql() + " needs repair"))
                    || operator.isToldToRepair(table);
            assertThat(doubted && !table.excused)
                    .as("a false alarm for %s: %s", table.sql(), problems)
                    .isFalse();
            if (doubted) {
                journal.count(
                        copied(table).equals(rows(table))
                                ? "copies doubted, and right"
                                : "copies doubted, wrong and repaired",
                        1);
                operator.discardOutdated(table);
                operator.repair(table);
            } else {
                journal.count("copies right with no repair", 1);
            }
            List<String> rows = rows(table);
            assertThat(copied(table))
                    .as("%s %s: %s", table.sql(), doubted ? "after its repair" : "with no warning", undelivered())
                    .containsExactlyElementsOf(rows);
            journal.count("rows compared", rows.size());
            table.excused = false;
            table.retyped = false;
        }
        assertThat(undelivered()).isEmpty();
        assertThat(operator.problems()).isEmpty();
    }

    private List<String> undelivered() {
        return source.lines(
                "SELECT queue, id, status, op, key, last_error FROM rowpost.events WHERE status IN ('failed', 'retrying', 'held')");
    }

    private List<String> rows(Table table) {
        return texts(
                source,
                "SELECT %s FROM %s WHERE %s"
                        .formatted(Table.list(sent(table), Column::sql), table.sql(), table.filter()));
    }

    // The sink makes a table, or makes or renames a column, when an event first needs it.
    private List<String> copied(Table table) {
        List<String> present =
                copy.lines("SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(?)", table.origin);
        String columns = Table.list(
                sent(table),
                column -> Stream.concat(Stream.of(column.name), column.formerNames.stream())
                        .filter(present::contains)
                        .findFirst()
                        .map(Column::quote)
                        .orElse("NULL"));
        return present.isEmpty() ? List.of() : texts(copy, "SELECT " + columns + " FROM " + table.origin);
    }

    private static List<Column> sent(Table table) {
        return table.columns.stream().filter(column -> column.sent).toList();
    }

    private static List<String> texts(Session session, String query) {
        return session.rows(query).stream()
                .map(row -> row.stream()
                        .map(text -> text == null ? "NULL" : Type.quote(text))
                        .toList()
                        .toString())
                .sorted()
                .toList();
    }
}
