package dev.rowpost.move;

import dev.rowpost.api.TableName;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Moves the target's sequences on, so that they don't repeat a number that the source has given out. */
final class Sequences {
    /** How far a sequence is. */
    record Position(long last, boolean called, long increment) {
        BigInteger next() {
            return BigInteger.valueOf(last).add(BigInteger.valueOf(called ? increment : 0));
        }

        boolean isAfter(Position other) {
            return next().compareTo(other.next()) * Long.signum(increment) > 0;
        }
    }

    /** The column that a sequence belongs to. */
    private record Owner(TableName table, String column, boolean isIdentity) {}

    private static final String OWNER = """
            SELECT n.nspname, c.relname, a.attname, d.deptype FROM pg_depend d JOIN pg_class c ON c.oid = d.refobjid
            JOIN pg_namespace n ON n.oid = c.relnamespace JOIN pg_attribute a ON (a.attrelid, a.attnum) = (c.oid, d.refobjsubid)
            WHERE d.classid = 'pg_class'::regclass AND d.refclassid = d.classid AND d.objid = ?::int8::oid AND d.deptype IN ('a', 'i')""";
    private static final String OWNED = """
            SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
            WHERE c.oid = pg_get_serial_sequence(?, ?)::regclass""";

    private final Databases databases;
    private final Map<String, Position> behind = new LinkedHashMap<>();
    private final Map<TableName, TableName> copies = new LinkedHashMap<>();
    private final Map<TableName, String> lacking = new LinkedHashMap<>();

    Sequences(Databases databases) {
        this.databases = databases;
    }

    /** By name. A sequence is no part of a transaction, so this shows every number that was drawn. */
    Map<TableName, Position> positions(List<String> exceptSchemas) throws SQLException {
        Map<TableName, Position> positions = new LinkedHashMap<>();
        for (Databases.Relation sequence : databases.relations("S")) {
            if (!exceptSchemas.contains(sequence.name().schema())) {
                positions.put(sequence.name(), position(databases.source(), sequence.sql()));
            }
        }
        return positions;
    }

    /** Finds each sequence's copy, and whether it is behind. */
    void compare(List<String> exceptSchemas) throws SQLException {
        for (Databases.Relation sequence : databases.relations("S")) {
            if (exceptSchemas.contains(sequence.name().schema())) {
                continue;
            }
            Position wanted = position(databases.source(), sequence.sql());
            Optional<Owner> owner = ownerOf(sequence);
            Optional<TableName> found = copyOf(sequence, owner);
            if (found.isEmpty()) {
                TableName name = newName(sequence, owner);
                copies.put(sequence.name(), name);
                lacking.put(
                        sequence.name(),
                        "SELECT setval(%s, %s, %s)"
                                .formatted(Quote.literal(databases.printed(name)), wanted.last(), wanted.called()));
                continue;
            }
            copies.put(sequence.name(), found.get());
            String copy = databases.printed(found.get());
            if (wanted.isAfter(position(databases.target(), copy))) {
                behind.merge(copy, wanted, (one, other) -> one.isAfter(other) ? one : other);
            }
        }
    }

    /** Moves on those that {@link #compare} found behind, and returns their names. It never moves one back. */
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

    private Optional<Owner> ownerOf(Databases.Relation sequence) throws SQLException {
        return databases.source().rows(OWNER, sequence.oid()).stream()
                .findFirst()
                .map(row -> new Owner(
                        new TableName(row.get(0), row.get(1)),
                        row.get(2),
                        row.get(3).equals("i")));
    }

    /** The sequence of the copy's column, which may have another name, or else the one with the same name. */
    private Optional<TableName> copyOf(Databases.Relation sequence, Optional<Owner> owner) throws SQLException {
        if (owner.isPresent()) {
            TableName table = copyOf(owner.get().table());
            String column = owner.get().column();
            if (CatalogTable.find(databases.target(), table)
                    .flatMap(found -> found.column(column))
                    .isPresent()) {
                List<List<String>> owned = databases.target().rows(OWNED, Quote.name(table), column);
                if (!owned.isEmpty()) {
                    return Optional.of(
                            new TableName(owned.get(0).get(0), owned.get(0).get(1)));
                }
            }
        }
        return databases.targetHas(sequence.name()) ? Optional.of(sequence.name()) : Optional.empty();
    }

    private TableName copyOf(TableName table) {
        return databases.copies().getOrDefault(table, table);
    }

    /** An identity column's sequence must be in its table's schema. */
    private TableName newName(Databases.Relation sequence, Optional<Owner> owner) {
        return owner.filter(
                        column -> column.isIdentity() && !copyOf(column.table()).equals(column.table()))
                .map(column -> new TableName(
                        copyOf(column.table()).schema(),
                        copyOf(column.table()).table() + "_" + column.column() + "_seq"))
                .orElse(sequence.name());
    }

    private static Position position(SqlSession session, String sequence) throws SQLException {
        return session.query(
                        "SELECT last_value, is_called, seqincrement FROM " + sequence
                                + " s JOIN pg_sequence ON seqrelid = s.tableoid",
                        List.of(),
                        row -> new Position(row.getLong(1), row.getBoolean(2), row.getLong(3)))
                .get(0);
    }
}
