package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;

/**
 * Gives a column another type. The copy may have rows that the source no longer has, so what the conversion would lose is
 * kept. The source has rewritten its own rows, and the repair that follows brings their values.
 */
final class Retype {
    private static final String COLLATION = """
            SELECT ' COLLATE ' || attcollation::regcollation FROM pg_attribute JOIN pg_type old ON old.oid = atttypid, pg_type new
            WHERE attrelid = ?::int8::oid AND attnum = ? AND attcollation <> old.typcollation AND new.oid = to_regtype(?) AND new.typcollation <> 0""";

    private final PlanContext context;
    private final Binding binding;
    private final CatalogColumn there;
    private final String name;
    private final String type;
    private final String column;
    private final String alterColumn;

    /** Takes the column as it is now, and the name that it has once the plan's renames have run. */
    Retype(PlanContext context, Binding binding, CatalogColumn there, String name, String type) {
        this.context = context;
        this.binding = binding;
        this.there = there;
        this.name = name;
        this.type = type;
        column = Quote.name(name);
        alterColumn = binding.alter() + " ALTER " + column;
    }

    SchemaChange plan() throws SQLException {
        SqlSession target = context.target();
        String clause = "ALTER " + column + " TYPE " + type
                + target.rows(COLLATION, binding.target().oid(), there.number(), type).stream()
                        .map(row -> row.get(0))
                        .collect(Collectors.joining());
        // Lengths are left to the assignment, which refuses what a cast would cut short.
        String sql = binding.alter() + " " + clause
                + (TypeWidths.holds(type, there.type()) || there.isGenerated()
                        ? ""
                        : " USING " + column + "::"
                                + type.replaceFirst("^(character|bit)( varying)?\\(\\d+\\)", "$1 varying"));
        List<String> obstacles = new ConstraintChanges(context, binding).inTheWayOf(there.name());
        List<String> droppedViews =
                context.original().map(Original::droppedViews).orElse(List.of());
        return new SchemaChange(
                "%s has %s as %s, and the source as %s".formatted(binding.label(), name, there.type(), type),
                context.createTables()
                        ? sql
                        : Dependents.of(target, binding.target(), there.name()).around(sql),
                session -> {
                    session.run("LOCK " + binding.target().sql());
                    Dependents dependents = Dependents.of(session, binding.target(), name);
                    dependents.drop(session);
                    if (!(TypeWidths.holds(type, there.type()) && SchemaChange.attempt(session, sql))) {
                        convert(session, clause, obstacles);
                    }
                    dependents.create(session, droppedViews);
                });
    }

    private void convert(SqlSession target, String clause, List<String> obstacles) throws SQLException {
        if (there.isGenerated()) {
            target.run(alterColumn + " DROP EXPRESSION");
        }
        List<String> clear = new ArrayList<>(obstacles);
        clear.add(alterColumn + " DROP IDENTITY IF EXISTS; " + alterColumn + " DROP DEFAULT");
        String clearSql = String.join("; ", clear);
        boolean isKey = binding.table().key().contains(name);
        for (String via : List.of("::", "::text::")) {
            String value = column + via + type;
            String change = clause + " USING " + value;
            boolean lossless = isLossless(target, value + via + there.type());
            if ((lossless || !isKey)
                    && (attempt(target, "", change, lossless) || attempt(target, clearSql, change, lossless))) {
                return;
            }
        }
        target.run(clearSql);
        if (!isKey) {
            target.run(alterColumn + " DROP NOT NULL");
            OldValues.keepColumn(target, binding.target().name(), name, List.of(clause + " USING NULL"));
            return;
        }
        // No event can find a row whose key doesn't convert.
        if (context.original().isPresent()) {
            OldValues.moveRows(target, binding.target(), binding.target().sql(), "true");
        }
        target.run(binding.alter() + " " + clause + " USING " + column + "::text::" + type);
    }

    private boolean attempt(SqlSession target, String before, String change, boolean lossless) throws SQLException {
        return SchemaChange.attempt(target, session -> {
            session.run(before);
            if (lossless) {
                session.run(binding.alter() + " " + change);
            } else {
                OldValues.keepColumn(session, binding.target().name(), name, List.of(change));
            }
        });
    }

    /** Whether each stored value comes back unchanged from the new type. */
    private boolean isLossless(SqlSession target, String thereAndBack) throws SQLException {
        String sql = "SELECT EXISTS (SELECT FROM %s WHERE concat(%s) COLLATE \"C\" <> concat(%s))"
                .formatted(binding.target().sql(), thereAndBack, column);
        AtomicBoolean lossless = new AtomicBoolean();
        SchemaChange.attempt(
                target, session -> lossless.set(session.firstText(sql).equals("f")));
        return lossless.get();
    }
}
