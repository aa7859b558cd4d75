package dev.rowpost.transform.jq;

import static dev.rowpost.transform.jq.Value.Null.NULL;

import dev.rowpost.transform.jq.Value.Bool;
import dev.rowpost.transform.jq.Value.Str;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/** jq's order of values: null, false, true, numbers, strings, arrays, objects. */
final class Order {
    private Order() {}

    /** NaN isn't equal to itself, but as in jq an array or an object always is, even with a NaN in it. */
    static boolean isEqual(Value left, Value right) {
        return (left == right && !(left instanceof Num)) || compare(left, right) == 0;
    }

    static int compare(Value left, Value right) {
        if (left instanceof Str a && right instanceof Str b) {
            return compareText(a.text(), b.text());
        } else if (left instanceof Num a && right instanceof Num b) {
            return a.compareTo(b);
        } else if (left instanceof Arr a && right instanceof Arr b) {
            return compareLists(a.items(), b.items(), Order::compare);
        } else if (left instanceof Obj a && right instanceof Obj b) {
            List<String> names = a.sortedNames();
            int order = compareLists(names, b.sortedNames(), Order::compareText);
            for (int i = 0; order == 0 && i < names.size(); i++) {
                order = compare(a.get(names.get(i)), b.get(names.get(i)));
            }
            return order;
        }
        return rank(left) - rank(right);
    }

    /** By code point, which {@link String#compareTo} is not. */
    static int compareText(String left, String right) {
        for (int i = 0; i < Math.min(left.length(), right.length()); i++) {
            if (left.charAt(i) != right.charAt(i)) {
                return left.codePointAt(i) - right.codePointAt(i);
            }
        }
        return left.length() - right.length();
    }

    /** A stable sort. Two values that are each less than the other, as two NaNs are, keep their places. */
    static <T> List<T> sorted(Collection<T> items, Function<T, Value> key) {
        Budget budget = Budget.current();
        List<T> sorted = new ArrayList<>(items);
        sorted.sort((left, right) -> {
            budget.step();
            int order = compare(key.apply(left), key.apply(right));
            return order < 0 && compare(key.apply(right), key.apply(left)) < 0 ? 0 : order;
        });
        return sorted;
    }

    private static <T> int compareLists(List<T> left, List<T> right, Comparator<T> comparator) {
        for (int i = 0; i < Math.min(left.size(), right.size()); i++) {
            int order = comparator.compare(left.get(i), right.get(i));
            if (order != 0) {
                return order;
            }
        }
        return left.size() - right.size();
    }

    private static int rank(Value value) {
        if (value instanceof Bool) {
            return value.isTrue() ? 2 : 1;
        }
        return value == NULL ? 0 : value instanceof Num ? 3 : value instanceof Str ? 4 : value instanceof Arr ? 5 : 6;
    }
}
