package dev.rowpost.sink.postgres;

import dev.rowpost.api.TableName;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.Partitions;
import dev.rowpost.postgres.Quote;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Plans the partitions of a copy that is partitioned as its source is. One that the source has detached or dropped stays,
 * and a repair decides about its rows.
 */
final class PartitionChanges {
    private static final String PARENT = """
            SELECT inhparent::regclass FROM pg_inherits WHERE inhrelid = ?::int8::oid""";

    private final PlanContext context;
    private final Binding binding;
    private final List<SchemaChange> changes = new ArrayList<>();
    private final Set<TableName> planned = new HashSet<>();

    PartitionChanges(PlanContext context, Binding binding) {
        this.context = context;
        this.binding = binding;
    }

    /** A detached partition may be captured as a table of its own. Its copy must then leave its parent's. */
    List<SchemaChange> detach() throws SQLException {
        CatalogTable copy = binding.target();
        if (!binding.liesIn(context.copies())
                || context.original()
                        .map(Original::catalog)
                        .filter(table -> table.root() == table.oid())
                        .isEmpty()) {
            return List.of();
        }
        return List.of(new SchemaChange(
                binding.label() + " is a partition of another copy, and the source's is a table of its own",
                "ALTER TABLE %s DETACH PARTITION %s"
                        .formatted(
                                context.target().rows(PARENT, copy.oid()).get(0).get(0), copy.sql())));
    }

    List<SchemaChange> plan() throws SQLException {
        Original original = context.original().orElse(null);
        if (original == null
                || binding.target().partitionKey().isEmpty()
                || !context.wants(context.refusal().isMissingPartition())) {
            return List.of();
        }
        CatalogTable table = original.catalog();
        Partitions.Node copy = Partitions.tree(context.target(), binding.target());
        compare(original.read(source -> Partitions.tree(source, table)), copy);
        if (changes.isEmpty()
                && context.refusal().isMissingPartition()
                && !original.seen(Original.Kind.PARTITIONED).isEmpty()) {
            addDefault(copy);
        }
        return changes;
    }

    private void compare(Partitions.Node original, Partitions.Node copy) throws SQLException {
        if (!original.key().equals(copy.key())) {
            return;
        }
        List<Partitions.Node> missing = new ArrayList<>();
        for (Partitions.Node child : original.children()) {
            Optional<Partitions.Node> there = copy.child(child.bound());
            if (there.isPresent()) {
                compare(child, there.get());
            } else {
                missing.add(named(child, original.name(), copy.name()));
            }
        }
        if (!missing.isEmpty()) {
            List<Partitions.Node> own = copy.children().stream()
                    .filter(one -> original.child(one.bound()).isEmpty())
                    .toList();
            NewPartitions partitions = new NewPartitions(binding.target(), copy, missing, own);
            changes.add(new SchemaChange(
                    binding.label() + " lacks a partition that the source has", partitions.sql(), partitions::create));
        }
    }

    /** The partition and its own partitions, under names that are free in the target. */
    private Partitions.Node named(Partitions.Node partition, TableName parent, TableName parentsCopy)
            throws SQLException {
        TableName wanted = Partitions.nameFor(partition.name(), parent, parentsCopy);
        if (!context.createSchema(wanted.schema()).isEmpty()) {
            wanted = new TableName(parentsCopy.schema(), wanted.table());
        }
        TableName name = PlanContext.freeName(context.target(), wanted, planned);
        planned.add(name);
        List<Partitions.Node> children = new ArrayList<>();
        for (Partitions.Node child : partition.children()) {
            children.add(named(child, partition.name(), name));
        }
        return new Partitions.Node(name, partition.bound(), partition.key(), children);
    }

    /** For a row of a partition that the source has dropped before the copy got it, or of a table that was rebuilt. */
    private void addDefault(Partitions.Node table) throws SQLException {
        if (context.refusal().table().equals(Optional.of(table.name())) && NewPartitions.mayGetDefault(table)) {
            TableName name = PlanContext.freeName(
                    context.target(),
                    new TableName(table.name().schema(), table.name().table() + "_default"),
                    planned);
            changes.add(new SchemaChange(
                    binding.label() + " has no partition for a row, and the source has none to copy",
                    "CREATE TABLE %s PARTITION OF %s DEFAULT".formatted(Quote.name(name), table.sql())));
        }
        for (Partitions.Node child : table.children()) {
            addDefault(child);
        }
    }
}
