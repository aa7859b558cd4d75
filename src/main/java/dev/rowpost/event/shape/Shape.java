package dev.rowpost.event.shape;

import dev.rowpost.api.TableName;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A table's name, columns and key, as they were once seen in the catalog. */
public final class Shape {
    private final long firstSeq;
    private final TableName name;
    private final List<Integer> key;
    private final boolean view;
    private final boolean hasChildren;
    private final Map<Integer, Attribute> byId = new LinkedHashMap<>();
    private final Map<String, Attribute> byName = new HashMap<>();

    Shape(
            long firstSeq,
            TableName name,
            List<Integer> key,
            List<Attribute> columns,
            boolean view,
            boolean hasChildren) {
        this.hasChildren = hasChildren;
        this.view = view;
        this.firstSeq = firstSeq;
        this.name = name;
        this.key = List.copyOf(key);
        for (Attribute column : columns) {
            byId.put(column.id(), column);
            byName.put(column.name(), column);
        }
    }

    /** Reads a shape as the queue stores it. */
    public static Shape parse(long firstSeq, String json) {
        return ShapeReader.read(firstSeq, json);
    }

    /** From this event on the table had this shape. Earlier events may have it too: a change is noticed late. */
    public long firstSeq() {
        return firstSeq;
    }

    public boolean isView() {
        return view;
    }

    boolean hasChildren() {
        return hasChildren;
    }

    TableName name() {
        return name;
    }

    /** The ids of the key's columns, in the key's order. */
    List<Integer> key() {
        return key;
    }

    List<String> keyNames() {
        return key.stream()
                .map(byId::get)
                .filter(Objects::nonNull)
                .map(Attribute::name)
                .toList();
    }

    /** In the table's order. */
    Collection<Attribute> columns() {
        return byId.values();
    }

    @Nullable
    Attribute column(int id) {
        return byId.get(id);
    }

    @Nullable
    Attribute column(String columnName) {
        return byName.get(columnName);
    }
}
