package dev.rowpost.transform.jq;

import static dev.rowpost.transform.jq.Value.Null.NULL;

import dev.rowpost.transform.jq.Indexing.Slice;
import dev.rowpost.transform.jq.Value.Str;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** jq's {@code delpaths}. All the positions in one array are deleted at once, so none moves another. */
final class Deletion {
    private Deletion() {}

    static Value delete(Value whole, Value paths) {
        if (!(paths instanceof Arr list)) {
            throw JqError.of("Paths must be specified as an array");
        }
        List<Arr> sorted = new ArrayList<>();
        for (Value path : Order.sorted(list.items(), Function.identity())) {
            if (!(path instanceof Arr keys)) {
                throw JqError.of("Path must be specified as array, not %t", path);
            }
            sorted.add(keys);
        }
        return !sorted.isEmpty() && sorted.get(0).size() == 0 ? NULL : delete(whole, sorted, 0);
    }

    /** The paths are sorted, and all lead to this value in their first {@code depth} keys. */
    private static Value delete(Value whole, List<Arr> paths, int depth) {
        Draft draft = new Draft(whole);
        List<Value> doomed = new ArrayList<>();
        int start = 0;
        while (start < paths.size()) {
            Value key = paths.get(start).get(depth);
            int end = start + 1;
            while (end < paths.size() && Order.isEqual(key, paths.get(end).get(depth))) {
                end++;
            }
            if (paths.get(start).size() == depth + 1) {
                doomed.add(key);
            } else {
                Value part = draft.get(List.of(key));
                if (part != NULL) {
                    draft.set(List.of(key), delete(part, paths.subList(start, end), depth + 1));
                }
            }
            start = end;
        }
        return without(draft.build(), doomed);
    }

    private static Value without(Value whole, List<Value> keys) {
        if (whole == NULL || keys.isEmpty()) {
            return whole;
        } else if (whole instanceof Arr array) {
            return without(array, keys);
        } else if (whole instanceof Obj object) {
            Map<String, Value> kept = new LinkedHashMap<>(object.members());
            for (Value key : keys) {
                if (!(key instanceof Str name)) {
                    throw JqError.of("Cannot delete %t field of object", key);
                }
                kept.remove(name.text());
            }
            return new Obj(kept);
        }
        throw JqError.of("Cannot delete fields from %t", whole);
    }

    private static Arr without(Arr array, List<Value> keys) {
        BitSet doomed = new BitSet();
        for (Value key : keys) {
            Budget.current().step();
            if (key instanceof Num number) {
                long at = (long) (int) number.value() + (number.value() < 0 ? array.size() : 0);
                if (at >= 0 && at < array.size() && !Double.isNaN(number.value())) {
                    doomed.set((int) at);
                }
            } else if (key instanceof Obj bounds) {
                Slice slice = Slice.of(bounds, array.size());
                doomed.set(slice.start(), slice.end());
            } else {
                throw JqError.of("Cannot delete %t element of array", key);
            }
        }
        return new Arr(IntStream.range(0, array.size())
                .filter(at -> !doomed.get(at))
                .mapToObj(array::get)
                .toList());
    }
}
