package dev.rowpost.fuzz;

import static dev.rowpost.fuzz.Table.list;

import dev.rowpost.fuzz.Partitions.Leaf;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Random DDL on one table. A step that may change rows unseen excuses the table; after any other its copy must be right. */
record Changes(Table table, Dice dice, Writes writes) {
    Step any() {
        Optional<Step> step = Optional.empty();
        while (step.isEmpty()) {
            step = choose();
        }
        return step.get();
    }

    private Optional<Step> choose() {
        Partitions partitions = table.partitions;
        // PostgreSQL refuses to drop or retype the others.
        List<Column> free = table.columns.stream()
                .filter(column -> !column.equals(table.filtered) && !partitions.by.contains(column))
                .toList();
        List<Leaf> vacant = partitions.leaves.stream().filter(Leaf::isVacant).toList();
        if (!vacant.isEmpty() && dice.oneIn(2)) {
            return on(vacant, this::fill);
        }
        return switch (dice.between(0, 19)) {
            case 0, 1 -> Optional.of(add());
            case 2, 3 ->
                on(free.stream().filter(column -> !table.key.contains(column)).toList(), this::drop);
            case 4, 5 -> on(table.columns, this::rename);
            case 6, 7 -> on(free, this::retype);
            case 8 -> Optional.of(move());
            case 9 -> table.key.size() < 4 && !table.listsColumns ? Optional.of(widenKey()) : Optional.empty();
            case 10 ->
                Optional.of(unseen(
                        "disable triggers",
                        alter("DISABLE TRIGGER USER; ") + writes.any().sql() + "; " + alter("ENABLE TRIGGER USER"),
                        () -> {}));
            case 11 -> Optional.of(new Step("truncate", "TRUNCATE " + table.sql()));
            case 12 ->
                on(partitions.present(), leaf -> unseen("truncate a partition", "TRUNCATE " + leaf.name, () -> {}));
            case 13, 14, 15 -> on(partitions.present(), this::remove);
            case 16 ->
                Optional.of(new Step(
                        "create an index",
                        "CREATE INDEX ON %s (%s)"
                                .formatted(table.sql(), dice.pick(table.key).sql())));
            case 17 -> swapNames();
            case 18 ->
                on(
                        free.stream()
                                .filter(column -> table.key.size() > 1 && table.key.contains(column))
                                .toList(),
                        this::narrowKey);
            default ->
                partitions.leaves.isEmpty()
                        ? Optional.of(unseen(
                                "cluster", "CLUSTER " + table.sql() + " USING " + table.origin + "_key", () -> {}))
                        : Optional.empty();
        };
    }

    private Step add() {
        Column column = newColumn(dice.pick(Type.ALL));
        String sql = alter("ADD " + column.definition());
        Runnable then = () -> table.columns.add(column);
        if (dice.oneIn(2)) {
            // The copy may still have values under this name, and CLUSTER looks like a default's rewrite.
            return unseen("add a column", sql, then);
        }
        String value = column.type.literal(dice) + "::" + column.type.sql();
        return unseen(
                "add a column with a default",
                sql + " DEFAULT " + (dice.oneIn(2) ? value : "CASE WHEN random() < 2 THEN " + value + " END") + "; "
                        + alter("ALTER " + column.sql() + " DROP DEFAULT"),
                then);
    }

    private Step drop(Column column) {
        String sql = alter("DROP " + column.sql());
        Runnable then = () -> table.columns.remove(column);
        return column.sent ? new Step("drop a column", sql, then) : unseen("drop an excluded column", sql, then);
    }

    private Step rename(Column column) {
        Column renamed = newColumn(column.type);
        return unseen(
                "rename a column",
                alter("RENAME " + column.sql() + " TO " + renamed.sql()),
                () -> column.rename(renamed.name));
    }

    private Optional<Step> swapNames() {
        // A key and an exclusion stay with a name that the table still has.
        List<Column> plain = dice.shuffled(table.columns.stream()
                .filter(column -> column.sent && !table.key.contains(column))
                .toList());
        return plain.size() < 2 ? Optional.empty() : Optional.of(swapNames(plain.get(0), plain.get(1)));
    }

    private Step swapNames(Column one, Column other) {
        String sql = alter("RENAME " + one.sql() + " TO spare; ")
                + alter("RENAME " + other.sql() + " TO " + one.sql() + "; ")
                + alter("RENAME spare TO " + other.sql());
        return unseen("swap two names", sql, () -> {
            String name = one.name;
            one.rename(other.name);
            other.rename(name);
        });
    }

    private Step retype(Column column) {
        boolean widens = column.type.equals(Type.INT) && !dice.oneIn(3);
        boolean converts = widens || table.key.contains(column) || dice.oneIn(2);
        Type type = widens ? dice.pick(List.of(Type.BIGINT, Type.NUMERIC)) : converts ? Type.TEXT : dice.pick(Type.ALL);
        String using = converts ? "" : " USING " + type.literal(dice);
        return unseen("retype a column", alter("ALTER " + column.sql() + " TYPE " + type.sql() + using), () -> {
            column.type = type;
            table.retyped |= !converts;
        });
    }

    private Step move() {
        if (dice.oneIn(2)) {
            String schema = table.schema.equals("public") ? "other" : "public";
            return new Step("change the schema", alter("SET SCHEMA " + schema), () -> table.schema = schema);
        }
        String name = table.name.equals(table.origin) ? table.origin + "_renamed" : table.origin;
        return new Step("rename the table", alter("RENAME TO " + name), () -> table.name = name);
    }

    private Step widenKey() {
        Column column = newColumn(dice.pick(Type.KEYS));
        String sql = alter(
                "ADD %s NOT NULL DEFAULT %s, DROP CONSTRAINT %s_key, ADD CONSTRAINT %3$s_key PRIMARY KEY (%s, %s); "
                        .formatted(
                                column.definition(),
                                column.type.literal(dice),
                                table.origin,
                                column.sql(),
                                list(table.key, Column::sql)));
        return unseen("widen the key", sql + alter("ALTER " + column.sql() + " DROP DEFAULT"), () -> {
            table.columns.add(column);
            table.key.add(0, column);
        });
    }

    private Step narrowKey(Column column) {
        List<Column> rest =
                table.key.stream().filter(other -> !other.equals(column)).toList();
        String sql = alter("DROP %s; ".formatted(column.sql()))
                + "DELETE FROM %s WHERE (%s) IN (SELECT %2$s FROM %1$s GROUP BY %2$s HAVING count(*) > 1); "
                        .formatted(table.sql(), list(rest, Column::sql))
                + alter("ADD CONSTRAINT %s_key PRIMARY KEY (%s)".formatted(table.origin, list(rest, Column::sql)));
        return unseen("drop a column of the key", sql, () -> {
            table.columns.remove(column);
            table.key.remove(column);
        });
    }

    private Step remove(Leaf leaf) {
        String detach = "ALTER TABLE " + table.partitions.parent(leaf) + " DETACH PARTITION " + leaf.name + "; ";
        return dice.oneIn(2)
                ? unseen("drop a partition", "DROP TABLE " + leaf.name, () -> leaf.name = "")
                : unseen("detach a partition", detach + "TRUNCATE " + leaf.name, () -> leaf.name = "");
    }

    private Step fill(Leaf leaf) {
        Partitions partitions = table.partitions;
        String name = partitions.newName();
        if (dice.oneIn(2)) {
            // A later TRUNCATE of its parent gives it a new file, as one of its own would.
            return unseen("create a partition", partitions.createIn(leaf, name), () -> leaf.name = name);
        }
        String rows = "ALTER TABLE %s ADD PRIMARY KEY (%s); %s ON CONFLICT DO NOTHING; DELETE FROM %1$s WHERE NOT (%s);"
                .formatted(name, list(table.key, Column::sql), writes.insert(name), partitions.holds(leaf));
        return unseen("attach a partition", partitions.attach(leaf, name, rows), () -> leaf.name = name);
    }

    private Column newColumn(Type type) {
        Column column = new Column(table.freeName(), type);
        column.sent = !table.listsColumns;
        return column;
    }

    private Step unseen(String kind, String sql, Runnable then) {
        return new Step(kind, sql, () -> {
            then.run();
            table.excused = true;
        });
    }

    private <T> Optional<Step> on(List<T> choices, Function<T, Step> step) {
        return choices.isEmpty() ? Optional.empty() : Optional.of(step.apply(dice.pick(choices)));
    }

    private String alter(String action) {
        return "ALTER TABLE " + table.sql() + " " + action;
    }
}
