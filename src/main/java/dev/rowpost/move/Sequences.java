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
            Optional<List<String>> owner =
                    databases.source().rows(OWNER, sequence.oid()).stream().findFirst();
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

    /** The sequence of the copy's column, which may have another name, or else the one with the same name. */
    private String copyOf(Databases.Relation sequence, Optional<List<String>> owner) throws SQLException {
        TableName table = owner.map(this::copyOfOwner).orElse(null);
        if (table != null
                && CatalogTable.find(databases.target(), table)
                        .flatMap(found -> found.column(owner.orElseThrow().get(2)))
                        .isPresent()) {
            String owned = databases
                    .target()
                    .rows(
                            "SELECT pg_get_serial_sequence(?, ?)",
                            Quote.name(table),
                            owner.orElseThrow().get(2))
                    .get(0)
                    .get(0);
            if (!owned.isEmpty()) {
                return owned;
            }
        }
        return databases.targetHas(sequence.name()) ? sequence.sql() : "";
    }

    private void planCreation(Databases.Relation sequence, Position position, Optional<List<String>> owner)
            throws SQLException {
        String options = databases.source().rows(OPTIONS, sequence.oid()).get(0).get(0) + " START " + position.next();
        if (owner.isEmpty()) {
            lacking.add("CREATE SEQUENCE %s %s".formatted(sequence.sql(), options));
        } else if (databases.targetHas(copyOfOwner(owner.get()))) {
            TableName copy = copyOfOwner(owner.get());
            String column = Quote.name(owner.get().get(2));
            if (owner.get().get(3).equals("i")) {
                boolean always = CatalogTable.find(
                                        databases.source(),
                                        new TableName(
                                                owner.get().get(0), owner.get().get(1)))
                                .flatMap(table -> table.column(owner.get().get(2)))
                                .orElseThrow()
                                .fill()
                        == CatalogColumn.Fill.IDENTITY;
                lacking.add("ALTER TABLE %1$s ALTER %2$s SET NOT NULL, ALTER %2$s ADD GENERATED %3$s AS IDENTITY (%4$s)"
                        .formatted(Quote.name(copy), column, always ? "ALWAYS" : "BY DEFAULT", options));
            } else {
                // Only a table of its own schema can own a sequence.
                lacking.add("CREATE SEQUENCE %s %s%s"
                        .formatted(
                                sequence.sql(),
                                options,
                                copy.schema().equals(sequence.name().schema())
                                        ? " OWNED BY " + Quote.name(copy) + "." + column
                                        : ""));
            }
        }
    }

    private TableName copyOfOwner(List<String> owner) {
        TableName table = new TableName(owner.get(0), owner.get(1));
        return databases.copies().getOrDefault(table, table);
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
