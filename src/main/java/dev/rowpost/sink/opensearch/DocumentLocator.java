package dev.rowpost.sink.opensearch;

import dev.rowpost.api.Column;
import dev.rowpost.api.Options;
import dev.rowpost.api.Table;
import dev.rowpost.sink.IdTemplate;
import dev.rowpost.sink.RowIds;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Gives each table its index and document ids, and checks that no two rows can share a document. */
final class DocumentLocator {
    private static final Set<String> METADATA_FIELDS =
            Set.of("_id", "_index", "_source", "_routing", "_version", "_seq_no", "_field_names", "_ignored");

    private final Options options;
    private final Indexes indexes;
    private final IdTemplate ids;
    private volatile List<Location> checked = List.of();

    /**
     * Where a table's documents are.
     *
     * @param name what the sink writes to, which may be an alias
     * @param index the index behind it
     */
    record Location(Table table, RowIds ids, String name, String index, boolean exists) {}

    DocumentLocator(Options options, Indexes indexes) {
        this.options = options;
        this.indexes = indexes;
        ids = new IdTemplate(options, "id", "document");
    }

    String indexOf(Table table) {
        return indexes.nameOf(table);
    }

    RowIds idsOf(Table table) {
        return ids.bind(table);
    }

    /** Mistakes that show without the cluster come first, so that an outage can't hide them. */
    List<Location> check(List<Table> tables, Duration limit) {
        List<Location> named = new ArrayList<>();
        for (Table table : tables) {
            refuseMetadataFields(table);
            add(named, new Location(table, idsOf(table), indexOf(table), indexOf(table), false));
        }
        List<Location> resolved = new ArrayList<>();
        for (Location location : named) {
            Optional<String> index = indexes.resolve(location.name(), limit);
            add(
                    resolved,
                    new Location(
                            location.table(),
                            location.ids(),
                            location.name(),
                            index.orElse(location.name()),
                            index.isPresent()));
        }
        checked = resolved;
        return resolved;
    }

    /** The same, but it asks the cluster only about one table, unless the last check was of other tables or another index. */
    List<Location> recheck(Table table, List<Table> all, Duration limit) {
        List<Location> known = checked;
        Optional<String> index = indexes.resolve(indexOf(table), limit);
        boolean holds = known.stream().map(Location::table).toList().equals(all)
                && known.stream()
                        .anyMatch(location -> location.table().equals(table)
                                && location.exists() == index.isPresent()
                                && location.index().equals(index.orElse(location.name())));
        return holds ? known : check(all, limit);
    }

    private void add(List<Location> locations, Location location) {
        for (Location other : locations) {
            if (other.index().equals(location.index()) && other.ids().overlaps(location.ids())) {
                throw options.invalid(
                        "index",
                        "puts " + other.table().name() + " and "
                                + location.table().name() + " into " + location.index()
                                + ", where two rows could share a document; give each table an index of its own, "
                                + "or set id: \"{schema}.{table}:{key}\"");
            }
        }
        locations.add(location);
    }

    private void refuseMetadataFields(Table table) {
        for (Column column : table.columns()) {
            if (METADATA_FIELDS.contains(column.name())) {
                throw options.invalid(
                        "type",
                        "opensearch can't store the column " + column.name() + " of " + table.name()
                                + ", whose name is "
                                + "reserved in a document; rename it, or leave it out with except_columns");
            }
        }
    }
}
