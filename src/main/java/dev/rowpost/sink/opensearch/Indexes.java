package dev.rowpost.sink.opensearch;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Options;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.api.Table;
import dev.rowpost.sink.Failures;
import dev.rowpost.sink.NameTemplate;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Says which index a table goes to, and what stands behind that name in the cluster. */
final class Indexes {
    private static final NameTemplate.Rules RULES = new NameTemplate.Rules(
            "lower case, with no space or any of \\ / * ? \" < > | , # : and none of _ - + . first",
            name -> name.toLowerCase(Locale.ROOT),
            Pattern.compile("[\\\\/*?\"<>|,#: \\p{Cntrl}]"),
            Pattern.compile("[_+.-]"),
            255);

    private final Options options;
    private final Cluster cluster;
    private final NameTemplate template;
    private final boolean create;

    Indexes(Options options, Cluster cluster) {
        this.options = options;
        this.cluster = cluster;
        template = new NameTemplate(options, "index", "{table}", RULES);
        create = options.flag("create_index").orElse(false);
    }

    String nameOf(Table table) {
        return template.of(table.capturedAs());
    }

    /**
     * The one index that the name stands for, or empty if it is yet to be created.
     *
     * @throws ConfigurationException if the name can't hold a copy
     */
    Optional<String> resolve(String name, Duration limit) {
        JsonNode found = cluster.call(
                "GET", "/_resolve/index/" + Cluster.segment(name), null, limit, "index_not_found_exception");
        if (!found.has("indices") && !found.has("error")) {
            throw cluster.unexpectedReply();
        }
        if (!found.path("data_streams").isEmpty()) {
            throw options.invalid(
                    "index", "names the data stream " + name + ", which can't replace a document; name a plain index");
        }
        for (JsonNode alias : found.path("aliases")) {
            JsonNode members = alias.path("indices");
            if (members.size() > 1) {
                throw options.invalid(
                        "index",
                        "names the alias " + name + ", which spans " + members.size() + " indexes, so a change would "
                                + "leave a row's old document in another; name one index, or an alias of one");
            }
            return Optional.of(members.path(0).asString(name));
        }
        for (JsonNode index : found.path("indices")) {
            if (index.path("attributes")
                    .valueStream()
                    .anyMatch(state -> state.asString().equals("closed"))) {
                throw closed(name);
            }
            return Optional.of(name);
        }
        if (!create) {
            throw missing(name);
        }
        return Optional.empty();
    }

    /** Runs before every write, because {@code _bulk} would make a missing index by itself, with guessed mappings. */
    void require(Table table, Duration limit) {
        String name = nameOf(table);
        try {
            if (resolve(name, limit).isEmpty()) {
                cluster.call("PUT", "/" + Cluster.segment(name), Map.of(), limit, "resource_already_exists_exception");
            }
            if (create) {
                addFields(table, limit);
            }
        } catch (ConfigurationException e) {
            // An alias can change after the check, and that isn't an event's fault.
            throw new SinkUnavailableException(String.valueOf(e.getMessage()));
        }
    }

    private void addFields(Table table, Duration limit) {
        Map<String, Object> additions = FieldTypes.additions(table, mappings(table, limit));
        if (!additions.isEmpty()) {
            // If another writer has mapped a field meanwhile, its mapping stands.
            cluster.call("PUT", mappingPath(table), additions, limit, "illegal_argument_exception");
        }
    }

    /** How the table's rows are written for its index as it is now. */
    Documents documentsOf(Table table, Duration limit) {
        return Documents.needMappings(table) ? Documents.of(table, mappings(table, limit)) : Documents.PLAIN;
    }

    private JsonNode mappings(Table table, Duration limit) {
        JsonNode byIndex = cluster.call("GET", mappingPath(table), null, limit, "index_not_found_exception");
        return byIndex.valueStream().findFirst().orElse(byIndex).path("mappings");
    }

    private String mappingPath(Table table) {
        return "/" + Cluster.segment(nameOf(table)) + "/_mapping";
    }

    static SinkUnavailableException missing(String name) {
        return Failures.outage(
                "the index " + name + " doesn't exist", "Create it with your mappings, or set create_index: true");
    }

    static SinkUnavailableException closed(String name) {
        return Failures.outage("the index " + name + " is closed", "Open it with POST /" + name + "/_open");
    }
}
