package dev.rowpost.event;

import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.event.shape.ColumnResolver;
import dev.rowpost.event.shape.ColumnResolver.Resolved;
import dev.rowpost.event.shape.Shape;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The shapes that a captured table has had, and the layouts of the images seen so far. It is thread-safe. */
public final class TableHistory {
    private final List<Shape> shapes;
    private final ColumnResolver resolver;

    // For each shape, the layouts of events whose seq points to it: one, and a few more around a change.
    private final List<List<EventLayout>> streamLayouts;
    private final List<List<EventLayout>> copyLayouts;
    private final List<EventLayout> tableReadLayouts = new CopyOnWriteArrayList<>();

    private volatile boolean sawUnknownColumn;

    /** Takes the table's name when it was first captured, and at least one shape, oldest first. */
    public TableHistory(TableName capturedAs, List<Shape> shapes) {
        if (shapes.isEmpty()) {
            throw new IllegalArgumentException("No shape is stored for " + capturedAs);
        }
        this.shapes = List.copyOf(shapes);
        resolver = new ColumnResolver(capturedAs, this.shapes);
        streamLayouts = emptyLists(shapes.size());
        copyLayouts = emptyLists(shapes.size());
    }

    /** The table in its newest shape. */
    public Table current() {
        return resolver.current();
    }

    /** Whether it is a view now. */
    public boolean isView() {
        return shapes.get(shapes.size() - 1).isView();
    }

    /**
     * Whether a decoded image had a name that none of these shapes has. Read the catalog again, and decode again
     * before delivering to a copy sink: it isn't given a column that today's shape lacks.
     */
    public boolean sawUnknownColumn() {
        return sawUnknownColumn;
    }

    EventLayout layoutOf(RawEvent raw, boolean forCopy) {
        int position = shapes.size() - 1;
        while (position > 0 && shapes.get(position).firstSeq() > raw.seq()) {
            position--;
        }
        List<EventLayout> known = (forCopy ? copyLayouts : streamLayouts).get(position);
        for (int i = 0; i < known.size(); i++) {
            if (known.get(i).fits(raw)) {
                return known.get(i);
            }
        }
        List<String> imageNames = Image.names(raw.buffer(), raw.imageOffset());
        List<String> keyNames = Image.names(raw.buffer(), raw.keyOffset());
        return remember(known, layout -> layout.fits(raw), newLayout(position, imageNames, keyNames, forCopy));
    }

    /** For an image that was just read from the table. It may be taken as a row or as a key. */
    EventLayout layoutOf(byte[] buffer, int image) {
        Predicate<EventLayout> fits = layout -> layout.row().fits(buffer, image);
        for (EventLayout layout : tableReadLayouts) {
            if (fits.test(layout)) {
                return layout;
            }
        }
        List<String> names = Image.names(buffer, image);
        return remember(tableReadLayouts, fits, newLayout(shapes.size() - 1, names, names, true));
    }

    private EventLayout newLayout(int position, List<String> imageNames, List<String> keyNames, boolean forCopy) {
        Resolved columns = resolver.resolve(position, imageNames, keyNames, forCopy);
        if (columns.outdated()) {
            sawUnknownColumn = true;
        }
        return new EventLayout(
                columns.table(),
                new RowLayout(keyNames, columns.key()),
                new RowLayout(imageNames, columns.row()),
                shapes.get(position).isView());
    }

    // Threads that race here must end with one layout, because sinks tell layouts apart by identity.
    private synchronized EventLayout remember(List<EventLayout> known, Predicate<EventLayout> fits, EventLayout made) {
        for (EventLayout layout : known) {
            if (fits.test(layout)) {
                return layout;
            }
        }
        known.add(made);
        return made;
    }

    private static List<List<EventLayout>> emptyLists(int count) {
        return Stream.<List<EventLayout>>generate(CopyOnWriteArrayList::new)
                .limit(count)
                .toList();
    }
}
