package dev.rowpost.sink.postgres;

import static dev.rowpost.sink.DatabaseCopy.CREATED_BY_ROWPOST;

import dev.rowpost.api.Column;
import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Plans the DDL that makes a copy follow its source. It never drops a table or a column. */
final class SchemaPlanner {
    private final SqlSession session;
    private final Map<String, Boolean> usable = new HashMap<>();

    SchemaPlanner(SqlSession session) {
        this.session = session;
    }

    SchemaChange create(Table table, TableName name) throws SQLException {
        List<String> parts = new ArrayList<>();
        for (Column column : table.columns()) {
            parts.add(Quote.name(column.name()) + " " + type(column));
        }
        parts.add("PRIMARY KEY (" + Quote.names("", table.key()) + ")");
        // IF NOT EXISTS would still ask for the right to create schemas.
        boolean hasSchema = !session.query(
                        "SELECT 1 FROM pg_namespace WHERE nspname = ?::name", List.of(name.schema()), row -> true)
                .isEmpty();
        return new SchemaChange(
                "the target has no table " + name,
                (hasSchema ? "" : "CREATE SCHEMA " + Quote.name(name.schema()) + "; ")
                        + "CREATE TABLE %1$s (%2$s); COMMENT ON TABLE %1$s IS '%3$s'"
                                .formatted(Quote.name(name), String.join(", ", parts), CREATED_BY_ROWPOST));
    }

    /**
     * Plans renames, new columns and new types.
     *
     * @param retype false once the copy has matched this version of the table. A different type then comes from a
     *     worker that knows a newer version.
     */
    List<SchemaChange> alter(Binding binding, boolean retype) throws SQLException {
        List<SchemaChange> changes = new ArrayList<>();
        String alter = "ALTER TABLE " + binding.target().sql();
        String copy = "the target's " + binding.target().name();
        Map<String, CatalogColumn> paired = new HashMap<>(binding.columns());
        Set<String> usedNames = new HashSet<>();
        // A rename frees its old name, which may be a new column's, or the next rename's.
        for (boolean renamed = true; renamed; ) {
            renamed = false;
            for (Column column : binding.table().columns()) {
                Optional<CatalogColumn> former = paired.containsKey(column.name())
                        ? Optional.empty()
                        : column.formerNames().stream()
                                .filter(name -> !usedNames.contains(name))
                                .flatMap(name -> binding.target().column(name).stream())
                                .findFirst();
                if (former.isPresent()) {
                    String old = former.get().name();
                    changes.add(new SchemaChange(
                            "%s has no column %s, which was %s".formatted(copy, column.name(), old),
                            alter + " RENAME " + Quote.name(old) + " TO " + Quote.name(column.name())));
                    usedNames.add(old);
                    paired.remove(old, former.get());
                    paired.put(column.name(), former.get());
                    renamed = true;
                }
            }
        }
        for (Column column : binding.table().columns()) {
            CatalogColumn there = paired.get(column.name());
            String name = Quote.name(column.name());
            if (there == null) {
                changes.add(new SchemaChange(
                        copy + " has no column " + column.name(), alter + " ADD " + name + " " + type(column)));
            } else if (retype
                    && binding.target().comment().startsWith(CREATED_BY_ROWPOST)
                    && needsType(there, column)) {
                String type = type(column);
                // Lengths are left to the assignment, which refuses what a cast would cut short.
                String value = name + "::" + type.replaceFirst("^(character|bit)( varying)?\\(\\d+\\)", "$1 varying");
                changes.add(new SchemaChange(
                        "%s has %s as %s, and the source as %s".formatted(copy, column.name(), there.type(), type),
                        alter + " ALTER " + name + " TYPE " + type + " USING " + value,
                        // The source has made its new values in some other way, which only a repair can bring.
                        binding.table().key().contains(column.name())
                                ? ""
                                : alter + " ALTER " + name + " TYPE " + type + " USING NULL"));
            }
        }
        return changes;
    }

    private boolean needsType(CatalogColumn there, Column column) throws SQLException {
        return !there.isGenerated()
                && !there.type().equals(column.sqlType())
                && !there.type().equals(column.baseSqlType())
                && !there.type().equals(type(column));
    }

    /** Text holds any value exactly, so it replaces a type that the target lacks. */
    private String type(Column column) throws SQLException {
        if (isUsable(column.sqlType())) {
            return column.sqlType();
        }
        return isUsable(column.baseSqlType()) ? column.baseSqlType() : "text";
    }

    /** The server parses the text as a type's name alone, so what passes is safe to put in a statement. */
    private boolean isUsable(String type) throws SQLException {
        Boolean answer = usable.get(type);
        if (answer == null) {
            answer = !session.query(
                            "SELECT 1 FROM pg_type WHERE oid = to_regtype(?) AND NOT typnotnull",
                            List.of(type),
                            row -> true)
                    .isEmpty();
            usable.put(type, answer);
        }
        return answer;
    }
}
