package dev.rowpost.move;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/**
 * What the target may lack after a cut-over.
 *
 * @param names those that the user gave with {@code --leave-behind}
 * @param otherSchemas those that are no part of the move. Writes to them may go on.
 */
record LeftBehind(List<String> names, List<String> otherSchemas) {
    /** The name under which large objects can be left behind. */
    static final String LARGE_OBJECTS = "large-objects";

    /** The name under which differences of the two schemas can be accepted. */
    static final String SCHEMA_DIFFERENCES = "schema-differences";

    /** The name under which a move's source may have queues that the target lacks. */
    static final String QUEUES = "queues";

    boolean includes(String name) {
        return Stream.concat(names.stream(), otherSchemas.stream()).anyMatch(given -> covers(given, name));
    }

    /** Refuses a name that is neither a relation, a schema nor one of the special names. */
    void requireNames(Databases databases) throws SQLException {
        SqlSession source = databases.source();
        List<Databases.Relation> relations = source.read(() -> Stream.concat(
                        databases.relations("rpm").stream(),
                        Databases.extensionData(source).stream().map(Databases.ExtensionData::relation))
                .toList());
        for (String name : names) {
            if (!List.of(LARGE_OBJECTS, SCHEMA_DIFFERENCES, QUEUES).contains(name)
                    && relations.stream()
                            .noneMatch(relation -> covers(name, relation.name().toString()))) {
                throw new ConfigurationException("--leave-behind takes schema.table, a schema, " + LARGE_OBJECTS + ", "
                        + QUEUES + " or " + SCHEMA_DIFFERENCES + ", and the source has no " + name);
            }
        }
    }

    private static boolean covers(String given, String name) {
        return name.equals(given) || name.startsWith(given + ".");
    }
}
