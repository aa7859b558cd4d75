package dev.rowpost.transform.jq;

import static dev.rowpost.transform.jq.Value.Null.NULL;

import dev.rowpost.transform.jq.Value.Bool;
import dev.rowpost.transform.jq.Value.Str;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The functions over a whole array or object. */
final class Aggregates {
    private static final List<String> ENTRY = List.of("key", "value");

    private Aggregates() {}

    static Value length(Value in) {
        if (in instanceof Bool) {
            throw JqError.of("%v has no length", in);
        } else if (in instanceof Num number) {
            return Num.of(Math.abs(number.value()));
        }
        return Num.of(
                in == NULL
                        ? 0
                        : in instanceof Str text
                                ? text.length()
                                : Indexing.parts(in).size());
    }

    static Value entries(Value in) {
        return new Arr(Indexing.keys(in, false).items().stream()
                .<Value>map(key -> {
                    Budget.current().step();
                    return Obj.of(ENTRY, key, Indexing.get(in, key));
                })
                .toList());
    }

    static Value sort(Value in) {
        if (in instanceof Arr array) {
            return new Arr(Order.sorted(array.items(), Function.identity()));
        }
        throw JqError.of("%v cannot be sorted, as it is not an array", in);
    }

    static Value sort(Value in, Value keys) {
        return new Arr(order(in, keys).stream().map(at -> ((Arr) in).get(at)).toList());
    }

    static Value group(Value in, Value keys) {
        List<List<Value>> groups = new ArrayList<>();
        Value groupKey = NULL;
        for (int at : order(in, keys)) {
            Value key = ((Arr) keys).get(at);
            if (groups.isEmpty() || !Order.isEqual(groupKey, key)) {
                groups.add(new ArrayList<>());
                groupKey = key;
            }
            groups.get(groups.size() - 1).add(((Arr) in).get(at));
        }
        return new Arr(groups.stream().<Value>map(Arr::new).toList());
    }

    /** The first of the least, or the last of the greatest. */
    static Value extreme(Value in, Value keys, boolean least) {
        if (!(in instanceof Arr array && keys instanceof Arr by)) {
            throw JqError.of("%v and %v cannot be iterated over", in, keys);
        }
        int best = 0;
        for (int i = 1; i < array.size(); i++) {
            best = (Order.compare(by.get(i), by.get(best)) < 0) == least ? i : best;
        }
        return array.size() == 0 ? NULL : array.get(best);
    }

    static Value flatten(Value in, Value depth) {
        if (Order.compare(depth, Num.of(0)) < 0) {
            throw JqError.of("flatten depth must not be negative");
        }
        List<Value> flat = new ArrayList<>();
        flatten(in, depth, flat);
        return new Arr(flat);
    }

    private static void flatten(Value whole, Value depth, List<Value> flat) {
        for (Value part : Indexing.parts(whole)) {
            if (part instanceof Arr && !Order.isEqual(depth, Num.of(0))) {
                flatten(part, Arithmetic.subtract(depth, Num.of(1)), flat);
            } else {
                flat.add(part);
            }
        }
    }

    /** The array's positions, sorted by their keys. */
    private static List<Integer> order(Value in, Value keys) {
        if (in instanceof Arr array && keys instanceof Arr by) {
            return Order.sorted(IntStream.range(0, array.size()).boxed().toList(), by::get);
        }
        throw JqError.of("%v and %v cannot be sorted, as they are not both arrays", in, keys);
    }
}
