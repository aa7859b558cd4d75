package dev.rowpost.move;

import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects how the target's schema differs, and orders the statements so that each runs after those that it needs. */
final class Plan {
    private record Statement(Fact.Id object, Fact.Step step, String sql) {}

    // A view needs what its rule needs, a composite type what its columns do, and a table what its generated columns
    // do.
    private static final String NEEDS = """
            SELECT classid, objid, refclassid, refobjid FROM pg_depend WHERE objid >= 16384 AND refobjid >= 16384
                AND (deptype IN ('n', 'e') OR deptype = 'i' AND classid = 'pg_type'::regclass
                    OR deptype = 'a' AND (classid <> 'pg_class'::regclass OR refobjsubid = 0))
            UNION ALL
            SELECT refclassid, refobjid, classid, objid FROM pg_depend WHERE objid >= 16384 AND deptype = 'i'
                AND (classid IN ('pg_rewrite'::regclass, 'pg_attrdef'::regclass) OR refclassid = 'pg_type'::regclass AND classid = 'pg_class'::regclass)""";

    private final Map<Fact.Id, List<Fact.Id>> needs = new HashMap<>();
    private final List<Statement> statements = new ArrayList<>();
    private final List<String> last = new ArrayList<>();
    private final List<Loss> risks = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();

    /** Takes the source, inside a transaction. */
    Plan(SqlSession source) throws SQLException {
        source.query(
                NEEDS,
                List.of(),
                row -> needs.computeIfAbsent(new Fact.Id(row.getLong(1), row.getLong(2)), id -> new ArrayList<>())
                        .add(new Fact.Id(row.getLong(3), row.getLong(4))));
    }

    void add(Fact fact, Fact.Step step, String sql) {
        // A new column or value must be there before a view or a function that uses its table or type.
        statements.add(new Statement(fact.subject().id(), step == Fact.Step.NEW_PARTS ? Fact.Step.OBJECTS : step, sql));
    }

    void addLast(String sql) {
        last.add(sql);
    }

    /** A difference that keeps the target from taking the source's place. The statement is null if Rowpost has none. */
    void addRisk(String problem, @Nullable String sql) {
        risks.add(new Loss(
                LeftBehind.SCHEMA_DIFFERENCES,
                problem,
                sql == null
                        ? "Compare what pg_dump --schema-only prints for the two databases, and make the target match."
                        : sql.lines().count() > 1
                                ? "Run its statement from the list."
                                : "In the target: " + sql + ";"));
    }

    /** A difference that has no statement, and does no harm unnoticed. */
    void addNote(String note) {
        notes.add(note);
    }

    List<Loss> risks() {
        return risks;
    }

    List<String> notes() {
        return notes;
    }

    /** @param defined the step at which each object that the target lacks is defined */
    List<String> statements(Map<Fact.Id, Fact.Step> defined) {
        Map<Fact.Id, Place> places = new HashMap<>();
        statements.forEach(statement -> place(statement.object(), defined, places));
        Comparator<Statement> order = Comparator.comparing((Statement one) -> one.step() == Fact.Step.REMOVALS
                        ? one.step()
                        : later(one.step(), place(one.object(), defined, places).step()))
                .thenComparing(one -> place(one.object(), defined, places).rank());
        return Stream.concat(statements.stream().sorted(order).map(Statement::sql), last.stream())
                .toList();
    }

    /** @param rank higher than that of each object that it needs */
    private record Place(Fact.Step step, int rank) {}

    private Place place(Fact.Id object, Map<Fact.Id, Fact.Step> defined, Map<Fact.Id, Place> places) {
        Place place = new Place(defined.getOrDefault(object, Fact.Step.REMOVALS), 0);
        Place known = places.putIfAbsent(object, place);
        if (known != null) {
            return known;
        }
        for (Fact.Id needed : needs.getOrDefault(object, List.of())) {
            Place other = place(needed, defined, places);
            place = new Place(later(place.step(), other.step()), Math.max(place.rank(), other.rank() + 1));
        }
        places.put(object, place);
        return place;
    }

    private static Fact.Step later(Fact.Step a, Fact.Step b) {
        return a.compareTo(b) > 0 ? a : b;
    }
}
