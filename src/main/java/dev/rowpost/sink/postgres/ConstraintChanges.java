package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.Quote;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Plans to drop the rules that came from the source, and that the source no longer has or a right copy can't keep.
 * A constraint came from the source
 * if the captured table was once seen with one of that name. Any other is its owner's, and stays.
 */
record ConstraintChanges(PlanContext context, Binding binding) {
    private static final String EXPRESSION = """
            SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
            WHERE adrelid = ?::int8::oid AND attname = ?::name AND attgenerated = 's'""";

    List<SchemaChange> plan() throws SQLException {
        List<SchemaChange> changes = new ArrayList<>();
        for (CatalogColumn column : binding.target().columns()) {
            boolean isSent = binding.columns().containsValue(column);
            // No row could be inserted. Without create_tables, TargetChecks says so.
            boolean blocksInserts = context.createTables()
                    && !isSent
                    && column.fill() == CatalogColumn.Fill.REQUIRED
                    && !binding.target().hasInsertTrigger();
            if (column.notNull() && (blocksInserts || sourceAllowsNull(column))) {
                changes.add(new SchemaChange(
                        "%s has %s as NOT NULL, and the source may send no value for it"
                                .formatted(binding.label(), column.name()),
                        binding.alter() + " ALTER " + Quote.name(column.name()) + " DROP NOT NULL"));
            } else if (blocksInserts) {
                // Its domain is NOT NULL.
                changes.add(new Retype(context, binding, column, column.name(), column.base()).plan());
            } else if (isSent
                    && column.fill() == CatalogColumn.Fill.STORED
                    && context.createTables()
                    && hasOldExpression(column)) {
                changes.add(new SchemaChange(
                        "%s computes %s as the source no longer does".formatted(binding.label(), column.name()),
                        binding.alter() + " ALTER " + Quote.name(column.name()) + " DROP EXPRESSION"));
            }
        }
        Refusal refusal = context.refusal();
        if (refusal.equals(Refusal.CASCADE)) {
            dropped(false).stream()
                    .filter(constraint -> !constraint.referenced().isEmpty())
                    .forEach(key -> changes.add(new SchemaChange(
                            "a change of %s could cascade by \"%s\", which the source has dropped"
                                    .formatted(binding.label(), key.name()),
                            key.dropSql())));
        } else if (refusal.isConflict() || !refusal.constraint().isEmpty()) {
            changes.addAll(dropIfRefusing(dropped(false), "which the source has dropped or replaced"));
            changes.addAll(dropIfRefusing(unfit(), "which needs rows or columns that differ from the source's"));
        }
        return changes;
    }

    private List<SchemaChange> dropIfRefusing(List<Constraint> constraints, String why) {
        Refusal refusal = context.refusal();
        return constraints.stream()
                .filter(constraint -> switch (constraint.kind()) {
                    case CHECK -> constraint.name().equals(refusal.constraint());
                    case FOREIGN_KEY -> refusal.isConflict();
                    // An index over the key is needed, whatever the source has made of it.
                    case UNIQUE -> refusal.isConflict() && !isKey(constraint);
                    case PRIMARY_KEY, INDEX -> false;
                })
                .map(constraint -> new SchemaChange(
                        "%s refuses a row by \"%s\", %s".formatted(binding.label(), constraint.name(), why),
                        constraint.dropSql()))
                .toList();
    }

    /** The target's constraints that the source has too, and that a right copy may break. */
    private List<Constraint> unfit() throws SQLException {
        List<String> names = context.original()
                .filter(original -> context.createTables())
                .map(Original::unfitConstraints)
                .orElse(List.of());
        return names.isEmpty()
                ? List.of()
                : Constraint.of(context.target(), binding.target()).stream()
                        .filter(one -> one.domain().isEmpty() && names.contains(one.name()))
                        .toList();
    }

    /** The statements that drop what the source must have dropped to give this column another type. */
    List<String> inTheWayOf(String column) throws SQLException {
        return dropped(true).stream()
                .filter(constraint -> constraint.involves(column)
                        && constraint.kind() != Constraint.Kind.PRIMARY_KEY
                        && !isKey(constraint))
                .map(Constraint::dropSql)
                .toList();
    }

    /**
     * The target's constraints that the source has dropped.
     *
     * @param rebuiltKeys whether to count a foreign key that it has dropped and then made again
     */
    List<Constraint> dropped(boolean rebuiltKeys) throws SQLException {
        Original original =
                context.original().filter(Original::hasDroppedConstraint).orElse(null);
        if (original == null) {
            return List.of();
        }
        CatalogTable table = original.catalog();
        List<Constraint> today = original.read(source -> Constraint.of(source, table));
        return Constraint.of(context.target(), binding.target()).stream()
                .filter(one -> original.dropped(Original.Kind.CONSTRAINT, one.domain(), one.name()))
                .filter(one -> (rebuiltKeys && one.kind() == Constraint.Kind.FOREIGN_KEY)
                        || today.stream().noneMatch(one::requiresSameAs))
                .toList();
    }

    private boolean isKey(Constraint constraint) {
        return binding.target().uniques().stream()
                .anyMatch(unique -> unique.name().equals(constraint.name())
                        && Set.copyOf(unique.columns())
                                .equals(Set.copyOf(binding.table().key())));
    }

    private boolean sourceAllowsNull(CatalogColumn column) {
        return context.wants(context.refusal().isNull())
                && column.fill() != CatalogColumn.Fill.IDENTITY
                && binding.target().uniques().stream()
                        .noneMatch(key -> key.primary() && key.columns().contains(column.name()))
                && context.original()
                        .filter(original ->
                                namesOf(column).anyMatch(name -> original.dropped(Original.Kind.NOT_NULL, "", name)))
                        .filter(original -> original.catalog()
                                .column(column.name())
                                .filter(CatalogColumn::notNull)
                                .isEmpty())
                        .isPresent();
    }

    private boolean hasOldExpression(CatalogColumn column) throws SQLException {
        Original original = context.original().orElse(null);
        if (original == null
                || namesOf(column).noneMatch(name -> original.dropped(Original.Kind.GENERATED, "", name))) {
            return false;
        }
        long table = original.catalog().oid();
        return !original.read(source -> source.rows(EXPRESSION, table, column.name()))
                .equals(context.target().rows(EXPRESSION, binding.target().oid(), column.name()));
    }

    private Stream<String> namesOf(CatalogColumn column) {
        return Stream.concat(
                Stream.of(column.name()),
                binding.table().columns().stream()
                        .filter(sent -> sent.name().equals(column.name()))
                        .flatMap(sent -> sent.formerNames().stream()));
    }
}
