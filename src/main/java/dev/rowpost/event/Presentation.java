package dev.rowpost.event;

import dev.rowpost.api.Column;
import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.event.RowLayout.Slot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Decides how an image's columns appear. A stream sink gets the names and types of the time of the write. A copy sink
 * gets today's, and no column that the table no longer has.
 */
final class Presentation {
    private final TableName capturedAs;
    private final List<Shape> shapes;
    private final Shape today;
    private final Table current;

    Presentation(TableName capturedAs, List<Shape> shapes) {
        this.capturedAs = capturedAs;
        this.shapes = shapes;
        today = shapes.get(shapes.size() - 1);
        List<Column> columns = today.columns().stream()
                .filter(Attribute::isSent)
                .map(column -> describe(column, today))
                .toList();
        current = new Table(today.name(), capturedAs, columns, today.keyNames());
    }

    Table current() {
        return current;
    }

    EventLayout forStream(NameMatch match, List<String> imageNames, List<String> keyNames) {
        List<Slot> slots = match.inTableOrder(imageNames).stream()
                .filter(column -> !column.virtual())
                .map(column -> slot(column, column, match.shape()))
                .toList();
        List<Attribute> key = match.key();
        List<Slot> keySlots =
                key.stream().map(column -> slot(column, column, match.shape())).toList();
        RowLayout row = new RowLayout(imageNames, slots);
        Table table = new Table(
                match.shape().name(),
                capturedAs,
                row.columns(),
                key.stream().map(Attribute::name).toList());
        return new EventLayout(table, new RowLayout(keyNames, keySlots), row);
    }

    EventLayout forCopy(NameMatch match, List<String> imageNames, List<String> keyNames) {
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
        return new EventLayout(current, new RowLayout(keyNames, keySlots), new RowLayout(imageNames, slots));
    }

    private Slot slot(Attribute written, Attribute presented, Shape asOf) {
        return new Slot(written.name(), describe(presented, asOf), presented.type());
    }

    private Column describe(Attribute column, Shape asOf) {
        Set<String> formerNames = new LinkedHashSet<>();
        for (int i = shapes.indexOf(asOf); i >= 0; i--) {
            Attribute earlier = shapes.get(i).column(column.id());
            if (earlier != null && !earlier.name().equals(column.name())) {
                formerNames.add(earlier.name());
            }
        }
        return new Column(column.name(), column.sqlType(), column.baseSqlType(), List.copyOf(formerNames));
    }
}
