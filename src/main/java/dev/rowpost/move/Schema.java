package dev.rowpost.move;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.postgres.SqlSession;
import dev.rowpost.sink.DatabaseCopy;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** All that a database's catalogs say of the application's objects, in terms that another database can share. */
record Schema(Map<Fact.Key, Fact> facts, Map<String, List<Fact>> byRelation, List<Privilege> privileges) {
    private static final String GIVEN = """
            WITH given (version, mark) AS (SELECT ?::integer, ?::text),
            copy_name (original, name) AS (SELECT * FROM unnest(?::text[], ?::text[])),
            """;

    /**
     * Call it inside a transaction.
     *
     * @param version the older major version of the two databases. What only the newer one has is left out.
     * @param copyNames for relations that have another name in the target, that name. Both are as PostgreSQL prints them.
     */
    static Schema read(SqlSession session, int version, Map<String, String> copyNames) throws SQLException {
        String objects = GIVEN + CatalogRows.sql(session) + ",\n" + resource("objects.sql");
        List<Object> parameters = List.of(
                version,
                DatabaseCopy.CREATED_BY_ROWPOST,
                copyNames.keySet().toArray(String[]::new),
                copyNames.values().toArray(String[]::new));
        Map<Fact.Key, Fact> facts = new LinkedHashMap<>();
        session.query(objects + resource("facts.sql"), parameters, Fact::read)
                .forEach(fact -> facts.put(fact.key(), fact));
        return of(facts, session.query(objects + resource("privileges.sql"), parameters, Privilege::read));
    }

    /** Without what {@link Move#finish} gives the target: the states of triggers and rules, and {@code NOT VALID} constraints. */
    Schema beforeFinish() {
        Set<String> notValid = facts.values().stream()
                .filter(fact -> fact.subject().type().equals("table constraint")
                        && fact.isDefinition()
                        && fact.value().endsWith(" NOT VALID"))
                .map(fact -> fact.key().object())
                .collect(Collectors.toSet());
        Map<Fact.Key, Fact> kept = new LinkedHashMap<>(facts);
        kept.keySet().removeIf(key -> key.aspect().equals("state") || notValid.contains(key.object()));
        return of(kept, privileges);
    }

    private static Schema of(Map<Fact.Key, Fact> facts, List<Privilege> privileges) {
        Map<String, List<Fact>> byRelation = facts.values().stream()
                .filter(fact ->
                        fact.isDefinition() && !fact.subject().relation().isEmpty())
                .collect(Collectors.groupingBy(fact -> fact.subject().relation()));
        return new Schema(facts, byRelation, privileges);
    }

    boolean has(String object) {
        return facts.containsKey(new Fact.Key(object, ""));
    }

    /** Those of a relation and of its columns, indexes and other parts. */
    List<Fact> definitionsOf(String relation) {
        return byRelation.getOrDefault(relation, List.of());
    }

    static String resource(String name) {
        try (InputStream in = Objects.requireNonNull(Schema.class.getResourceAsStream(name))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
