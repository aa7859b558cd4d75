package dev.rowpost.fuzz;

import static dev.rowpost.fuzz.Table.list;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.Stream;

/** Random DML on one table. */
record Writes(Table table, Dice dice, int version) {
    /** A user's AFTER trigger that runs one statement, while the rest of the outer one's rows are not yet captured. */
    static final String NEST = """
            CREATE FUNCTION nest() RETURNS trigger LANGUAGE plpgsql AS $$
            DECLARE statement text := current_setting('fuzz.nested', true);
            BEGIN
                IF statement <> '' THEN
                    PERFORM set_config('fuzz.nested', '', true);
                    EXECUTE statement;
                END IF;
                RETURN NULL;
            END $$""";

    Step any() {
        if (!dice.oneIn(table.nestsOneIn)) {
            return plain();
        }
        String inner =
                Stream.generate(() -> plain().sql()).limit(dice.between(1, 2)).collect(joining("; "));
        return new Step(
                "nested",
                "SET LOCAL fuzz.nested = " + Type.quote(inner) + "; " + plain().sql() + "; SET LOCAL fuzz.nested = ''");
    }

    String insert(String target) {
        return "INSERT INTO %s (%s) VALUES %s"
                .formatted(target, list(table.columns, Column::sql), rows(dice.between(1, 8)));
    }

    private Step plain() {
        String name = table.sql();
        String names = list(table.columns, Column::sql);
        List<Partitions.Leaf> leaves = table.partitions.present();
        String target = leaves.isEmpty() || !dice.oneIn(4) ? name : dice.pick(leaves).name;
        return switch (dice.between(0, 13)) {
            case 0, 1, 2 -> new Step("insert", insert(name) + " ON CONFLICT DO NOTHING");
            case 3 ->
                new Step(
                        "upsert",
                        "INSERT INTO %s (%s) VALUES %s ON CONFLICT (%s) DO UPDATE SET %s"
                                .formatted(
                                        name,
                                        names,
                                        rows(dice.between(1, 2)),
                                        list(table.key, Column::sql),
                                        list(table.columns, column -> column.sql() + " = excluded." + column.sql())));
            case 4, 5, 6 -> new Step("update", "UPDATE %s SET %s WHERE %s".formatted(target, assignment(), some()));
            case 7, 8 ->
                new Step(
                        "update of the key",
                        "UPDATE %s SET %s WHERE %s".formatted(target, set(dice.pick(table.key)), one()));
            case 9 -> new Step("delete", "DELETE FROM %s WHERE %s".formatted(target, dice.oneIn(3) ? some() : one()));
            case 10 ->
                new Step(
                        "delete and insert in a CTE",
                        "WITH gone AS (DELETE FROM %s WHERE %s RETURNING *) INSERT INTO %1$s (%s) SELECT %s FROM gone"
                                .formatted(name, some(), names, list(table.columns, this::keptOrNew)));
            case 11 -> version < 15 ? plain() : merge();
            case 12 ->
                new Step(
                        "row lock",
                        "SELECT FROM %s WHERE %s FOR %s".formatted(target, some(), dice.pick("UPDATE", "KEY SHARE")));
            default ->
                new Step(
                        "idle update",
                        "UPDATE %s SET %s = %2$s WHERE %s"
                                .formatted(target, dice.pick(table.columns).sql(), some()));
        };
    }

    private Step merge() {
        return new Step(
                "merge",
                "MERGE INTO %s USING (SELECT) one ON %s WHEN MATCHED THEN %s WHEN NOT MATCHED THEN INSERT (%s) VALUES %s"
                        .formatted(
                                table.sql(),
                                one(),
                                dice.oneIn(3) ? "DELETE" : "UPDATE SET " + assignment(),
                                list(table.columns, Column::sql),
                                rows(1)));
    }

    private String keptOrNew(Column column) {
        return table.key.contains(column) || dice.oneIn(2) ? column.sql() : table.value(column);
    }

    private String rows(int count) {
        return Stream.generate(() -> "(" + list(table.columns, table::value) + ")")
                .limit(count)
                .collect(joining(", "));
    }

    private String assignment() {
        List<Column> others = table.columns.stream()
                .filter(column -> !table.key.contains(column))
                .toList();
        return list(
                dice.shuffled(others.isEmpty() ? table.key : others).stream()
                        .limit(dice.between(1, 2))
                        .toList(),
                this::set);
    }

    private String set(Column column) {
        boolean shifts = column.type.equals(Type.INT) && dice.oneIn(3);
        return column.sql() + " = "
                + (shifts ? column.sql() + " + " + dice.pick("1", "-1", "20") : table.value(column));
    }

    private String one() {
        return compare("=");
    }

    private String some() {
        return dice.oneIn(4) ? "true" : compare(dice.pick("=", "<", ">=", "<>"));
    }

    private String compare(String operator) {
        Column column = dice.pick(table.key);
        return column.sql() + " " + operator + " " + column.type.literal(dice);
    }
}
