package dev.rowpost.sink.postgres;

import dev.rowpost.api.Column;
import dev.rowpost.api.TableName;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.sink.Failures;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Plans changes to those of a table's enums, composite types and domains that the target has under the same name. */
record TypeChanges(PlanContext context, Original original) {
    private static final String USERS = """
            WITH RECURSIVE users (type) AS (
                SELECT to_regtype(?)::oid
                UNION
                SELECT t.oid FROM users, pg_type t
                WHERE type IN (typelem, typbasetype) OR typrelid IN (SELECT attrelid FROM pg_attribute WHERE atttypid = type))
            SELECT c.oid, nspname, relname, attname
            FROM users JOIN pg_attribute ON atttypid = type JOIN pg_class c ON c.oid = attrelid JOIN pg_namespace n ON n.oid = relnamespace
            WHERE relkind IN ('r', 'p') AND NOT relispartition AND NOT attisdropped ORDER BY 1, attnum""";

    static List<SchemaChange> plan(PlanContext context, Optional<Binding> copy) throws SQLException {
        List<SchemaChange> changes = new ArrayList<>();
        // Only a type of the user's has a schema in its name.
        List<String> columns = context.table().columns().stream()
                .filter(column -> column.sqlType().contains("."))
                .map(Column::name)
                .toList();
        if (context.original().isEmpty() || columns.isEmpty()) {
            return changes;
        }
        Original original = context.original().get();
        CatalogTable table = original.catalog();
        List<UserType> wanted = original.read(source -> UserType.in(source, table, columns));
        // A column that is still to be added may need a type that the copy doesn't use yet.
        List<UserType> present = context.createTables() || copy.isEmpty()
                ? UserType.named(
                        context.target(), wanted.stream().map(UserType::name).toList())
                : UserType.in(context.target(), copy.get().target(), columns);
        TypeChanges planner = new TypeChanges(context, original);
        for (UserType type : wanted) {
            for (UserType there : present) {
                if (there.name().equals(type.name()) && there.kind() == type.kind()) {
                    changes.addAll(planner.follow(type, there));
                }
            }
        }
        return changes;
    }

    /** The statements that add the enum values that the target lacks. */
    static List<SchemaChange> missingLabels(UserType type, List<String> present) {
        List<SchemaChange> changes = new ArrayList<>();
        List<String> labels = type.members();
        for (int i = 0; i < labels.size(); i++) {
            if (!present.contains(labels.get(i))) {
                String place = i > 0
                        ? " AFTER " + Quote.literal(labels.get(i - 1))
                        : present.isEmpty() ? "" : " BEFORE " + Quote.literal(present.get(0));
                changes.add(new SchemaChange(
                        "the target's enum " + type.name() + " lacks a value that the source has",
                        "ALTER TYPE %s ADD VALUE IF NOT EXISTS %s%s"
                                .formatted(type.name(), Quote.literal(labels.get(i)), place)));
            }
        }
        return changes;
    }

    private List<SchemaChange> follow(UserType type, UserType there) throws SQLException {
        return switch (type.kind()) {
            case ENUM -> context.wants(context.refusal().isUnknownLabel()) ? labels(type, there) : List.of();
            case COMPOSITE -> attributes(type, there);
            case DOMAIN ->
                there.notNull()
                                && !type.notNull()
                                && context.wants(context.refusal().isNull())
                                && original.dropped(Original.Kind.NOT_NULL, type.name(), "")
                        ? List.of(new SchemaChange(
                                "the target's domain " + type.name() + " is NOT NULL, and the source's no longer is",
                                "ALTER DOMAIN " + type.name() + " DROP NOT NULL"))
                        : List.of();
        };
    }

    private List<SchemaChange> labels(UserType type, UserType there) {
        List<SchemaChange> changes = new ArrayList<>();
        List<String> present = new ArrayList<>(there.members());
        Renames.find(type.members(), label -> original.formerNames(Original.Kind.LABEL, type.name(), label), present)
                .forEach((old, label) -> changes.add(new SchemaChange(
                        "the target's enum " + type.name() + " has a value that the source has renamed",
                        "ALTER TYPE %s RENAME VALUE %s TO %s"
                                .formatted(type.name(), Quote.literal(old), Quote.literal(label)))));
        changes.addAll(missingLabels(type, present));
        return changes;
    }

    /** A composite value's text has no names, so attributes are paired in order. */
    private List<SchemaChange> attributes(UserType type, UserType there) throws SQLException {
        List<SchemaChange> drops = new ArrayList<>();
        List<SchemaChange> changes = new ArrayList<>();
        String problem = "the target's type " + type.name() + " has other attributes than the source's";
        String alter = "ALTER TYPE " + type.name();
        List<String> wanted = type.members();
        int next = 0;
        for (String old : there.members()) {
            String name = next < wanted.size() ? wanted.get(next) : null;
            if (old.equals(name)) {
                next++;
            } else if (name != null
                    && original.formerNames(Original.Kind.ATTRIBUTE, type.name(), name)
                            .contains(old)) {
                next++;
                if (context.createTables() && !there.members().contains(name)) {
                    changes.add(new SchemaChange(
                            problem, alter + " RENAME ATTRIBUTE " + Quote.name(old) + " TO " + Quote.name(name)));
                }
            } else if (wasDropped(type, old)) {
                String sql = alter + " DROP ATTRIBUTE " + Quote.name(old);
                boolean isFirst = drops.isEmpty();
                drops.add(new SchemaChange(problem, sql, target -> {
                    if (isFirst) {
                        keepValues(target, type, sql);
                    }
                    target.run(sql);
                }));
            } else if (wanted.size() != there.members().size()
                    && context.refusal().isBadValue()) {
                throw Failures.outage(problem, "Give it the attributes (" + Quote.names("", wanted) + ")");
            } else {
                // A person has made this type in another way.
                return List.of();
            }
        }
        for (; next < wanted.size(); next++) {
            changes.add(new SchemaChange(
                    problem,
                    alter + " ADD ATTRIBUTE " + Quote.name(wanted.get(next)) + " "
                            + context.type(type.memberTypes().get(next), "text")));
        }
        changes.addAll(0, drops);
        return changes;
    }

    private boolean wasDropped(UserType type, String attribute) {
        return original.dropped(Original.Kind.ATTRIBUTE, type.name(), attribute);
    }

    /** Dropping an attribute takes its values out of every column that has the type. */
    private void keepValues(SqlSession target, UserType type, String drop) throws SQLException {
        for (List<String> user : target.rows(USERS, type.name())) {
            TableName table = new TableName(user.get(1), user.get(2));
            target.run("LOCK " + Quote.name(table));
            if (target.firstText("SELECT 1 FROM %s WHERE num_nulls(%s) = 0 LIMIT 1"
                            .formatted(Quote.name(table), Quote.name(user.get(3))))
                    .isEmpty()) {
                continue;
            }
            if (!context.copies().contains(Long.parseLong(user.get(0)))) {
                throw Failures.outage(
                        "the source's type %s has lost an attribute, and the target's %s, which is no copy of this queue, has values of that type"
                                .formatted(type.name(), table),
                        "Save those values if you need them, and run there: " + drop);
            }
            OldValues.keepColumn(target, table, user.get(3), List.of());
        }
    }
}
