package dev.rowpost.sink.postgres;

import dev.rowpost.api.Column;
import dev.rowpost.api.TableName;
import dev.rowpost.postgres.Quote;
import dev.rowpost.sink.DatabaseCopy;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Plans the DDL that makes a copy follow its source. It never drops a table or a column. The changes come in steps, each
 * planned from the target's catalog once the one before has committed. So a plan can stop anywhere, and any worker goes on.
 */
record SchemaPlanner(PlanContext context, TableName nameToCreate) {
    /**
     * The changes for one transaction.
     *
     * @param isShared whether they create or alter something that other tables' plans may need too
     */
    record Step(List<SchemaChange> changes, boolean isShared) {}

    @FunctionalInterface
    private interface Part {
        List<SchemaChange> plan() throws SQLException;
    }

    /** The first step that has changes, or one with none if the copy fits. */
    Step next(Optional<Binding> copy) throws SQLException {
        // A new enum value can be used only after its commit.
        List<SchemaChange> types = TypeChanges.plan(context, copy);
        if (!types.isEmpty() || copy.isEmpty()) {
            return step(types.isEmpty() ? List.of(create()) : types, true);
        }
        for (Part part : parts(copy.get())) {
            List<SchemaChange> changes = part.plan();
            if (!changes.isEmpty()) {
                return step(changes, false);
            }
        }
        return new Step(List.of(), false);
    }

    /** The changes of all steps, for a person to run. The copy must have all columns. */
    List<SchemaChange> all(Binding copy) throws SQLException {
        List<SchemaChange> changes = new ArrayList<>(TypeChanges.plan(context, Optional.of(copy)));
        for (Part part : parts(copy)) {
            changes.addAll(part.plan());
        }
        return changes;
    }

    private List<Part> parts(Binding copy) {
        return List.of(
                () -> new PartitionChanges(context, copy).detach(),
                () -> new ColumnChanges(context, copy).plan(),
                () -> new KeyChanges(context, copy).plan(),
                () -> new ConstraintChanges(context, copy).plan(),
                () -> new PartitionChanges(context, copy).plan());
    }

    private Step step(List<SchemaChange> changes, boolean isShared) {
        if (context.original().filter(Original::isNewer).isPresent()) {
            throw CopyBusyException.outdated(context.table().name());
        }
        return new Step(changes, isShared);
    }

    private SchemaChange create() throws SQLException {
        List<String> parts = new ArrayList<>();
        for (Column column : context.table().columns()) {
            parts.add(Quote.name(column.name()) + " " + context.type(column.sqlType(), column.baseSqlType()));
        }
        if (context.table().hasKey()) {
            parts.add("PRIMARY KEY (" + Quote.names("", context.table().key()) + ")");
        }
        return new SchemaChange(
                "the target has no table " + nameToCreate,
                context.createSchema(nameToCreate.schema())
                        + "CREATE TABLE %1$s (%2$s); COMMENT ON TABLE %1$s IS '%3$s'"
                                .formatted(
                                        Quote.name(nameToCreate),
                                        String.join(", ", parts),
                                        DatabaseCopy.CREATED_BY_ROWPOST));
    }
}
