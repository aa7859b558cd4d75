package dev.rowpost.event.shape;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Works out which column each name in an image meant.
 *
 * <p>DDL is noticed late, so an event was written under the shape that its {@code seq} points to, under the next one,
 * or under some state between the two that nobody saw. The image's names decide which.
 */
final class NameMatch {
    private final Set<String> names;
    private final Set<String> keyNames;
    private final List<Shape> candidates;
    private final Map<String, Attribute> columns = new LinkedHashMap<>();
    private final boolean outdated;

    NameMatch(List<Shape> shapes, int position, List<String> imageNames, List<String> rawKeyNames) {
        names = new HashSet<>(imageNames);
        names.addAll(rawKeyNames);
        keyNames = Set.copyOf(rawKeyNames);
        candidates = rank(shapes, position);

        Set<Integer> taken = new HashSet<>();
        for (Shape shape : candidates) {
            for (Attribute column : shape.columns()) {
                if (names.contains(column.name()) && !columns.containsKey(column.name()) && taken.add(column.id())) {
                    columns.put(column.name(), column);
                }
            }
        }
        List<String> unknown = names.stream()
                .filter(name -> !columns.containsKey(name))
                .sorted()
                .toList();
        Shape last = shapes.get(shapes.size() - 1);
        outdated = !unknown.isEmpty()
                || (position == shapes.size() - 1 && names.stream().anyMatch(name -> last.column(name) == null));

        // A column that was there both before and after must be in the image, even if under a temporary name.
        List<Attribute> missing = shapes.get(position).columns().stream()
                .filter(column -> column.isSent() && !taken.contains(column.id()) && last.column(column.id()) != null)
                .toList();
        boolean renamed = unknown.size() == 1 && missing.size() == 1;
        for (String name : unknown) {
            columns.put(name, renamed ? missing.get(0).renamed(name) : Attribute.unknown(name));
        }
    }

    /** The shape that fits best. */
    Shape shape() {
        return candidates.get(0);
    }

    /** Whether the image has a name that the catalog didn't have when it was last read. */
    boolean isOutdated() {
        return outdated;
    }

    /** The columns with these names, in the table's order. */
    List<Attribute> inTableOrder(List<String> wanted) {
        Set<String> set = Set.copyOf(wanted);
        List<Attribute> found = new ArrayList<>(columns.values());
        found.removeIf(column -> !set.contains(column.name()));
        if (found.stream().anyMatch(column -> shape().column(column.name()) == null)) {
            // Across shapes there is only the order of ids, which is the order in which columns were added.
            found.sort(Comparator.comparingInt(Attribute::id));
        }
        return found;
    }

    /** The raw key's columns in the key's order, or in the table's if no shape had this key. */
    List<Attribute> key() {
        List<Attribute> key = inTableOrder(List.copyOf(keyNames));
        List<Integer> ids = key.stream().map(Attribute::id).toList();
        candidates.stream()
                .map(Shape::key)
                .filter(order -> order.size() == ids.size() && order.containsAll(ids))
                .findFirst()
                .ifPresent(order -> key.sort(Comparator.comparingInt(column -> order.indexOf(column.id()))));
        return key;
    }

    private List<Shape> rank(List<Shape> shapes, int position) {
        List<Shape> near = shapes.subList(position, Math.min(position + 2, shapes.size()));
        boolean nearSuffices = names.stream().allMatch(name -> near.stream().anyMatch(s -> s.column(name) != null));
        long[] distances = shapes.stream().mapToLong(this::distance).toArray();
        return IntStream.range(0, shapes.size())
                .boxed()
                .sorted(Comparator.<Integer, Boolean>comparing(i -> nearSuffices && (i < position || i > position + 1))
                        .thenComparingLong(i -> distances[i])
                        .thenComparingInt(i -> i >= position ? 2 * (i - position) : 2 * (position - i) + 1))
                .map(shapes::get)
                .toList();
    }

    /** Counts the names that only one side has. The key breaks a tie. */
    private long distance(Shape shape) {
        long extra = names.stream()
                .map(shape::column)
                .filter(column -> column == null || !(column.captured() || column.virtual()))
                .count();
        long missing = shape.columns().stream()
                .filter(column -> column.isSent() && !names.contains(column.name()))
                .count();
        return 2 * (extra + missing) + (keyNames.equals(Set.copyOf(shape.keyNames())) ? 0 : 1);
    }
}
