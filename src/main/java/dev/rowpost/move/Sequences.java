package dev.rowpost.move;

import dev.rowpost.api.TableName;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Moves the target's sequences on, so that they don't repeat a number that the source has given out. */
final class Sequences {
    /** How far a sequence is. */
    record Position(long last, boolean called, long increment, boolean cycles) {
        BigInteger next() {
            return BigInteger.valueOf(last).add(BigInteger.valueOf(called ? increment : 0));
        }

        /** A sequence that cycles may have started over. */
        boolean isAfter(Position other) {
            return cycles ? !next().equals(other.next()) : next().compareTo(other.next()) * Long.signum(increment) > 0;
        }
    }

    /** The column that a sequence belongs to. */
    private record Owner(TableName table, String column) {}

    /** A sequence of either database. */
    private record Sequence(
            TableName name, String sql, @Nullable Owner owner, boolean isIdentity) {}

    private static final int READ_AT_ONCE = 200;
    private static final String ALL = """
            SELECT sn.nspname, s.relname, s.oid::regclass, n.nspname, c.relname, a.attname, d.deptype = 'i'
            FROM pg_class s JOIN pg_namespace sn ON sn.oid = s.relnamespace
            LEFT JOIN (pg_depend d JOIN pg_class c ON c.oid = d.refobjid JOIN pg_namespace n ON n.oid = c.relnamespace
                    JOIN pg_attribute a ON (a.attrelid, a.attnum) = (c.oid, d.refobjsubid))
                ON (d.classid, d.refclassid, d.objid) = (s.tableoid, s.tableoid, s.oid) AND d.deptype IN ('a', 'i')
            WHERE s.relkind = 'S' ORDER BY s.oid""";
    private static final String POSITION =
            "SELECT %s, last_value, is_called, seqincrement, seqcycle FROM %s s JOIN pg_sequence ON seqrelid = s.tableoid";

    private final Databases databases;
    private final Map<String, Position> behind = new LinkedHashMap<>();
    private final Map<TableName, TableName> copies = new LinkedHashMap<>();
    private final Map<TableName, String> lacking = new LinkedHashMap<>();

    Sequences(Databases databases) {
        this.databases = databases;
    }

    /** The source's, by name. A sequence is no part of a transaction, so this shows every number that was drawn. */
    Map<TableName, Position> positions(List<String> exceptSchemas) throws SQLException {
        return positions(
                databases.source(),
                databases.relations("S").stream()
                        .map(Databases.Relation::name)
                        .filter(name -> !exceptSchemas.contains(name.schema()))
                        .toList());
    }

    /** Finds each sequence's copy, and whether it is behind. */
    void compare(List<String> exceptSchemas) throws SQLException {
        Map<TableName, Position> wanted = positions(exceptSchemas);
        Map<TableName, Sequence> inTarget = new HashMap<>();
        Map<Owner, Sequence> byOwner = new HashMap<>();
        for (Sequence sequence : all(databases.target())) {
            inTarget.put(sequence.name(), sequence);
            if (sequence.owner() != null) {
                byOwner.putIfAbsent(sequence.owner(), sequence);
            }
        }
        List<Map.Entry<Sequence, Position>> pairs = new ArrayList<>();
        for (Sequence sequence : all(databases.source())) {
            Position position = wanted.get(sequence.name());
            if (position == null) {
                continue;
            }
            // The sequence of the copy's column may have another name.
            Sequence copy = Optional.ofNullable(sequence.owner())
                    .map(owner -> byOwner.get(new Owner(copyOf(owner.table()), owner.column())))
                    .orElse(inTarget.get(sequence.name()));
            TableName name = copy == null ? newName(sequence) : copy.name();
            copies.put(sequence.name(), name);
            if (copy == null) {
                lacking.put(
                        sequence.name(),
                        "SELECT setval(%s, %s, %s)"
                                .formatted(Quote.literal(databases.printed(name)), position.last(), position.called()));
            } else {
                pairs.add(Map.entry(copy, position));
            }
        }
        Map<TableName, Position> found = positions(
                databases.target(),
                pairs.stream().map(pair -> pair.getKey().name()).toList());
        for (Map.Entry<Sequence, Position> pair : pairs) {
            if (pair.getValue()
                    .isAfter(Objects.requireNonNull(found.get(pair.getKey().name())))) {
                behind.merge(pair.getKey().sql(), pair.getValue(), (one, other) -> one.isAfter(other) ? one : other);
            }
        }
    }

    /** Moves on those that {@link #compare} found behind, and returns their names. It moves one back only if that cycles. */
    List<String> move() throws SQLException {
        for (Map.Entry<String, Position> sequence : behind.entrySet()) {
            Position wanted = sequence.getValue();
            databases
                    .target()
                    .rows("SELECT setval(?::regclass, ?, ?)", sequence.getKey(), wanted.last(), wanted.called());
        }
        return List.copyOf(behind.keySet());
    }

    /** For each sequence, the name that it has in the target or will get there. */
    Map<TableName, TableName> copies() {
        return copies;
    }

    /** For each sequence that the target lacks, the statement that moves it once it is created. */
    Map<TableName, String> lacking() {
        return lacking;
    }

    private TableName copyOf(TableName table) {
        return databases.copies().getOrDefault(table, table);
    }

    /** An identity column's sequence must be in its table's schema. */
    private TableName newName(Sequence sequence) {
        return Optional.ofNullable(sequence.owner())
                .filter(column ->
                        sequence.isIdentity() && !copyOf(column.table()).equals(column.table()))
                .map(column -> new TableName(
                        copyOf(column.table()).schema(),
                        copyOf(column.table()).table() + "_" + column.column() + "_seq"))
                .orElse(sequence.name());
    }

    private static List<Sequence> all(SqlSession session) throws SQLException {
        return session.query(
                ALL,
                List.of(),
                row -> new Sequence(
                        new TableName(row.getString(1), row.getString(2)),
                        row.getString(3),
                        row.getString(4) == null
                                ? null
                                : new Owner(new TableName(row.getString(4), row.getString(5)), row.getString(6)),
                        row.getBoolean(7)));
    }

    private static Map<TableName, Position> positions(SqlSession session, List<TableName> names) throws SQLException {
        Map<TableName, Position> positions = new LinkedHashMap<>();
        for (int from = 0; from < names.size(); from += READ_AT_ONCE) {
            String sql = IntStream.range(from, Math.min(names.size(), from + READ_AT_ONCE))
                    .mapToObj(place -> POSITION.formatted(place, Quote.name(names.get(place))))
                    .collect(Collectors.joining(" UNION ALL ", "", " ORDER BY 1"));
            session.query(
                            sql,
                            List.of(),
                            row -> Map.entry(
                                    names.get(row.getInt(1)),
                                    new Position(row.getLong(2), row.getBoolean(3), row.getLong(4), row.getBoolean(5))))
                    .forEach(entry -> positions.put(entry.getKey(), entry.getValue()));
        }
        return positions;
    }
}
