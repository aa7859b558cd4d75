package dev.rowpost.event.shape;

import dev.rowpost.api.Column;
import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.event.json.ValueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Decides how an image's columns appear. A stream sink gets the names and types of the time of the write. A copy sink
 * gets today's, and no column that the table no longer has.
 */
public final class ColumnResolver {
    /** A column as a sink sees it, and the name under which the image has it. */
    public record Slot(String imageName, Column column, ValueType type) {}

    /**
     * The columns of an image and of its key.
     *
     * @param outdated whether the image has a name that the catalog didn't have when it was last read
     */
    public record Resolved(Table table, List<Slot> key, List<Slot> row, boolean outdated) {}

    private final TableName capturedAs;
    private final List<Shape> shapes;
    private final Shape today;
    private final Table current;

    public ColumnResolver(TableName capturedAs, List<Shape> shapes) {
        this.capturedAs = capturedAs;
        this.shapes = shapes;
        today = shapes.get(shapes.size() - 1);
        List<Column> columns = today.columns().stream()
                .filter(Attribute::isSent)
                .map(column -> describe(column, today))
                .toList();
        Set<String> former = new LinkedHashSet<>();
        shapes.forEach(shape ->
                shape.columns().stream().filter(Attribute::isSent).forEach(column -> former.add(column.name())));
        columns.forEach(column -> former.remove(column.name()));
        current = new Table(
                today.name(),
                capturedAs,
                columns,
                today.keyNames(),
                List.copyOf(former),
                shapes.stream().anyMatch(Shape::hasChildren));
    }

    public Table current() {
        return current;
    }

    /** Takes the position of the shape that the event's {@code seq} points to. */
    public Resolved resolve(int position, List<String> imageNames, List<String> keyNames, boolean forCopy) {
        NameMatch match = new NameMatch(shapes, position, imageNames, keyNames);
        return forCopy ? forCopy(match, imageNames) : forStream(match, imageNames);
    }

    private Resolved forStream(NameMatch match, List<String> imageNames) {
        List<Slot> slots = match.inTableOrder(imageNames).stream()
                .filter(column -> !column.virtual())
                .map(column -> slot(column, column, match.shape()))
                .toList();
        List<Attribute> key = match.key();
        List<Slot> keySlots =
                key.stream().map(column -> slot(column, column, match.shape())).toList();
        Table table = new Table(
                match.shape().name(),
                capturedAs,
                slots.stream().map(Slot::column).toList(),
                key.stream().map(Attribute::name).toList());
        return new Resolved(table, keySlots, slots, match.isOutdated());
    }

    private Resolved forCopy(NameMatch match, List<String> imageNames) {
        Map<Integer, Attribute> written = new HashMap<>();
        for (Attribute column : match.inTableOrder(imageNames)) {
            written.put(column.id(), column);
        }
        List<Slot> slots = new ArrayList<>();
        for (Attribute column : today.columns()) {
            Attribute then = written.get(column.id());
            if (then != null && column.isSent()) {
                slots.add(slot(then, column, today));
            }
        }
        // A key keeps even a dropped column: without it, the key could stand for other rows.
        List<Slot> keySlots = new ArrayList<>();
        for (Attribute then : match.key()) {
            Attribute column = today.column(then.id());
            keySlots.add(column == null ? slot(then, then, match.shape()) : slot(then, column, today));
        }
        return new Resolved(current, keySlots, slots, match.isOutdated());
    }

    private Slot slot(Attribute written, Attribute presented, Shape asOf) {
        return new Slot(written.name(), describe(presented, asOf), presented.type());
    }

    private Column describe(Attribute column, Shape asOf) {
        Set<String> formerNames = new LinkedHashSet<>();
        Set<String> formerTypes = new LinkedHashSet<>();
        for (int i = shapes.indexOf(asOf); i >= 0; i--) {
            Attribute earlier = shapes.get(i).column(column.id());
            if (earlier != null && !earlier.name().equals(column.name())) {
                formerNames.add(earlier.name());
            }
            Stream.of(earlier, shapes.get(i).column(column.name()))
                    .filter(Objects::nonNull)
                    .forEach(one -> formerTypes.addAll(List.of(one.sqlType(), one.baseSqlType())));
        }
        formerTypes.removeAll(List.of(column.sqlType(), column.baseSqlType()));
        return new Column(
                column.name(),
                column.sqlType(),
                column.baseSqlType(),
                List.copyOf(formerNames),
                List.copyOf(formerTypes));
    }
}
