package dev.rowpost.fuzz;

import java.util.ArrayList;
import java.util.List;

/** A table's partitions, if it has any: by hash of a key column, at up to two levels. */
final class Partitions {
    /** The place of a partition, which may be vacant. */
    static final class Leaf {
        final String parent;
        final int remainder;
        String name = "";

        Leaf(String parent, int remainder) {
            this.parent = parent;
            this.remainder = remainder;
        }

        boolean isVacant() {
            return name.isEmpty();
        }
    }

    private static final int MODULUS = 3;

    final List<Leaf> leaves = new ArrayList<>();
    final List<Column> by = new ArrayList<>();
    private final Table table;
    private final Dice dice;
    private int made;

    Partitions(Table table, Dice dice) {
        this.table = table;
        this.dice = dice;
    }

    /** What follows the columns in {@code CREATE TABLE}. */
    String create() {
        if (!dice.oneIn(3)) {
            return "";
        }
        StringBuilder sql = new StringBuilder(clause());
        for (int i = 0; i < MODULUS; i++) {
            if (i == 0 && dice.oneIn(2)) {
                String middle = table.origin + "_middle";
                sql.append("; CREATE TABLE %s PARTITION OF %s%s%s".formatted(middle, table.sql(), bound(i), clause()));
                for (int j = 0; j < MODULUS; j++) {
                    leaves.add(new Leaf(middle, j));
                }
            } else {
                leaves.add(new Leaf("", i));
            }
        }
        // A vacant place lets a later step add a partition.
        for (Leaf leaf : dice.shuffled(leaves).subList(dice.between(0, 1), leaves.size())) {
            leaf.name = newName();
            sql.append("; ").append(dice.oneIn(2) ? createIn(leaf, leaf.name) : attach(leaf, leaf.name, ""));
        }
        return sql.toString();
    }

    List<Leaf> present() {
        return leaves.stream().filter(leaf -> !leaf.isVacant()).toList();
    }

    String newName() {
        return "public." + table.origin + "_part" + ++made;
    }

    String parent(Leaf leaf) {
        return leaf.parent.isEmpty() ? table.sql() : leaf.parent;
    }

    String createIn(Leaf leaf, String name) {
        return "CREATE TABLE " + name + " PARTITION OF " + parent(leaf) + bound(leaf.remainder);
    }

    /** Makes a table with its own column order, runs the statement, and attaches the table. */
    String attach(Leaf leaf, String name, String fill) {
        String columns = Table.list(
                dice.shuffled(table.columns),
                column -> column.definition() + (table.key.contains(column) ? " NOT NULL" : ""));
        return "CREATE TABLE %s (%s); %s ALTER TABLE %s ATTACH PARTITION %1$s%s"
                .formatted(name, columns, fill, parent(leaf), bound(leaf.remainder));
    }

    /** The condition that a row belongs in the leaf. */
    String holds(Leaf leaf) {
        String test = "satisfies_hash_partition('%s'::regclass, " + MODULUS + ", %s, %s)";
        String own = test.formatted(
                parent(leaf),
                leaf.remainder,
                by.get(leaf.parent.isEmpty() ? 0 : 1).sql());
        return leaf.parent.isEmpty()
                ? own
                : own + " AND " + test.formatted(table.sql(), 0, by.get(0).sql());
    }

    private String clause() {
        by.add(dice.pick(table.key));
        return " PARTITION BY HASH (" + by.get(by.size() - 1).sql() + ")";
    }

    private static String bound(int remainder) {
        return " FOR VALUES WITH (MODULUS " + MODULUS + ", REMAINDER " + remainder + ")";
    }
}
