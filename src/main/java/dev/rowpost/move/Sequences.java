package dev.rowpost.move;

import dev.rowpost.api.TableName;
import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.ArrayList;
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
    }

    /** The column that a sequence belongs to. */
    private record Owner(TableName table, String column, boolean isIdentity) {}

    private static final String OWNER = """
            SELECT n.nspname, c.relname, a.attname, d.deptype FROM pg_depend d JOIN pg_class c ON c.oid = d.refobjid
            JOIN pg_namespace n ON n.oid = c.relnamespace JOIN pg_attribute a ON (a.attrelid, a.attnum) = (c.oid, d.refobjsubid)
            WHERE d.classid = 'pg_class'::regclass AND d.refclassid = d.classid AND d.objid = ?::int8::oid AND d.deptype IN ('a', 'i')""";
    private static final String OPTIONS = """
            SELECT format('INCREMENT %s MINVALUE %s MAXVALUE %s %sCYCLE', seqincrement, seqmin, seqmax, CASE WHEN NOT seqcycle THEN 'NO ' END)
            FROM pg_sequence WHERE seqrelid = ?::int8::oid""";

    private final Databases databases;
    private final List<String> moved = new ArrayList<>();
    private final List<String> lacking = new ArrayList<>();

    Sequences(Databases databases) {
        this.databases = databases;
    }

    /** By name. A sequence is no part of a transaction, so this shows every number that was drawn. */
    Map<TableName, Position> positions() throws SQLException {
        Map<TableName, Position> positions = new LinkedHashMap<>();
        for (Databases.Relation sequence : databases.relations("S")) {
            positions.put(sequence.name(), position(databases.source(), sequence.sql()));
        }
        return positions;
    }

    /** Never moves one back. */
    void move() throws SQLException {
        for (Databases.Relation sequence : databases.relations("S")) {
            Position wanted = position(databases.source(), sequence.sql());
            Optional<Owner> owner = ownerOf(sequence);
            String copy = copyOf(sequence, owner);
            if (copy.isEmpty()) {
                planCreation(sequence, wanted, owner);
            } else if (wanted.next()
                                    .compareTo(
                                            position(databases.target(), copy).next())
                            * Long.signum(wanted.increment())
                    > 0) {
                databases.target().rows("SELECT setval(?::regclass, ?, ?)", copy, wanted.last(), wanted.called());
                moved.add(copy);
            }
        }
    }

    List<String> moved() {
        return moved;
    }

    /** The statements that create the sequences which the target lacks, each at the source's position. */
    List<String> lacking() {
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
    private String copyOf(Databases.Relation sequence, Optional<Owner> owner) throws SQLException {
        if (owner.isPresent()) {
            TableName table = copyOf(owner.get().table());
            String column = owner.get().column();
            if (CatalogTable.find(databases.target(), table)
                    .flatMap(found -> found.column(column))
                    .isPresent()) {
                String owned = databases
                        .target()
                        .rows("SELECT pg_get_serial_sequence(?, ?)", Quote.name(table), column)
                        .get(0)
                        .get(0);
                if (!owned.isEmpty()) {
                    return owned;
                }
            }
        }
        return databases.targetHas(sequence.name()) ? sequence.sql() : "";
    }

    private TableName copyOf(TableName table) {
        return databases.copies().getOrDefault(table, table);
    }

    private void planCreation(Databases.Relation sequence, Position position, Optional<Owner> owner)
            throws SQLException {
        String options = databases.source().rows(OPTIONS, sequence.oid()).get(0).get(0) + " START " + position.next();
        String create = "CREATE SEQUENCE " + sequence.sql() + " " + options;
        if (owner.isEmpty()) {
            lacking.add(create);
            return;
        }
        TableName copy = copyOf(owner.get().table());
        if (!databases.targetHas(copy)) {
            return;
        }
        String column = Quote.name(owner.get().column());
        if (owner.get().isIdentity()) {
            lacking.add("ALTER TABLE %1$s ALTER %2$s SET NOT NULL, ALTER %2$s ADD GENERATED %3$s AS IDENTITY (%4$s)"
                    .formatted(
                            Quote.name(copy),
                            column,
                            isGeneratedAlways(owner.get()) ? "ALWAYS" : "BY DEFAULT",
                            options));
        } else if (copy.schema().equals(sequence.name().schema())) {
            lacking.add(create + " OWNED BY " + Quote.name(copy) + "." + column);
        } else {
            // Only a table of its own schema can own a sequence.
            lacking.add(create);
        }
    }

    private boolean isGeneratedAlways(Owner owner) throws SQLException {
        CatalogTable table =
                CatalogTable.find(databases.source(), owner.table()).orElseThrow();
        return table.column(owner.column()).orElseThrow().fill() == CatalogColumn.Fill.IDENTITY;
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
