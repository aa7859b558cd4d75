package dev.rowpost.fuzz;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a random table and its capture should be by now. */
final class Table {
    private static final List<String> NAMES = List.of(
            "a", "b", "c", "d", "e", "f", "g", "h", "key", "new", "order", "image", "A b", "q\"'", "列", "x.y", "%s?");

    /** Its first name, which its copy keeps. */
    final String origin;

    final List<Column> columns = new ArrayList<>();
    final List<Column> key = new ArrayList<>();
    final Partitions partitions;
    final int nestsOneIn;
    private final Set<String> excludedNames = new HashSet<>();
    private final Dice dice;
    String schema = "public";
    String name;

    /** Whether the capture names its columns, and so sends no new one. */
    boolean listsColumns;

    @Nullable
    Column filtered;

    private String test = "";

    /** Whether DDL since the last audit may have changed rows unseen. */
    boolean excused;

    /** Whether queued texts may no longer fit their column. */
    boolean retyped;

    Table(String name, Dice dice) {
        this.origin = name;
        this.name = name;
        this.dice = dice;
        nestsOneIn = dice.pick(List.of(1, 4, 30));
        for (int left = dice.oneIn(2) ? 1 : dice.between(1, 3); left > 0; left--) {
            key.add(new Column(freeName(), dice.pick(Type.KEYS)));
            columns.add(0, key.get(key.size() - 1));
        }
        for (int left = dice.between(0, 5); left > 0; left--) {
            columns.add(dice.between(0, columns.size()), new Column(freeName(), dice.pick(Type.ALL)));
        }
        partitions = new Partitions(this, dice);
        chooseOptions();
    }

    void chooseOptions() {
        listsColumns = dice.oneIn(6);
        boolean leavesOut = listsColumns || dice.oneIn(5);
        columns.forEach(column -> column.sent = key.contains(column) || !leavesOut || dice.oneIn(2));
        Column column = dice.pick(columns);
        // A filter takes no user's type and no extension's operator outside the search path.
        filtered = dice.oneIn(4) && !column.type.sql().startsWith("public.") ? column : null;
        test = column.type.keyable() ? " >= " + column.type.literal(dice) : " IS NOT NULL";
    }

    String sql() {
        return schema + "." + name;
    }

    String create() {
        return "CREATE TABLE %s (%s, CONSTRAINT %s_key PRIMARY KEY (%s))%s"
                        .formatted(
                                sql(),
                                list(columns, Column::definition),
                                origin,
                                list(key, Column::sql),
                                partitions.create())
                + "; CREATE TRIGGER nest AFTER INSERT OR UPDATE OR DELETE ON %s FOR EACH ROW EXECUTE FUNCTION public.nest()"
                        .formatted(sql());
    }

    String capture() {
        List<Column> named =
                columns.stream().filter(column -> column.sent == listsColumns).toList();
        return "SELECT rowpost.capture(queue, '%s', %s => ARRAY[%s]::text[], filter => %s, replace => true) FROM rowpost.queues"
                .formatted(
                        sql(),
                        listsColumns ? "columns" : "except_columns",
                        list(named, column -> Type.quote(column.name)),
                        filtered == null ? "NULL" : Type.quote(filter()));
    }

    String filter() {
        return filtered == null ? "true" : filtered.sql() + test;
    }

    /** Notes the names that the capture has come to exclude. A new column with one of them would stay out too. */
    void noteExclusions() {
        columns.stream().filter(column -> !column.sent).forEach(column -> excludedNames.add(column.name));
    }

    /** It may be one that a dropped or renamed column had. */
    String freeName() {
        return dice.pick(Stream.concat(NAMES.stream(), Stream.of("c" + columns.size() + dice.between(100, 999)))
                .filter(free -> !excludedNames.contains(free))
                .filter(free -> columns.stream().noneMatch(column -> column.name.equals(free)))
                .toList());
    }

    /** A literal that the column takes. */
    String value(Column column) {
        return !key.contains(column) && dice.oneIn(5) ? "NULL" : column.type.literal(dice);
    }

    static String list(List<Column> some, Function<Column, String> text) {
        return some.stream().map(text).collect(joining(", "));
    }
}
