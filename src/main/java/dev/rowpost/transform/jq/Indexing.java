package dev.rowpost.transform.jq;

import static dev.rowpost.transform.jq.Value.Null.NULL;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.transform.jq.Value.Bool;
import dev.rowpost.transform.jq.Value.Str;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Reads or replaces one part of a value. A key is a name, a position, or a slice: an object with a start and an end. */
final class Indexing {
    record Slice(int start, int end) {
        static Slice of(Obj key, int length) {
            double start = bound(key, "start", 0, length);
            return new Slice((int) start, Math.max((int) start, (int) Math.ceil(bound(key, "end", length, length))));
        }

        private static double bound(Obj key, String name, int missing, int length) {
            Value bound = key.members().get(name);
            if (bound instanceof Num number && !Double.isNaN(number.value())) {
                return Math.max(0, Math.min(length, number.value() + (number.value() < 0 ? length : 0)));
            } else if (bound instanceof Num || bound == NULL) {
                return missing;
            }
            throw JqError.of("Array/string slice indices must be integers");
        }
    }

    private Indexing() {}

    static Value get(Value whole, Value key) {
        if (whole instanceof Obj object && key instanceof Str name) {
            return object.get(name.text());
        } else if (whole instanceof Arr array && key instanceof Num number) {
            int at = position(number, array.size());
            return at < 0 || at >= array.size() || Double.isNaN(number.value()) ? NULL : array.get(at);
        } else if (whole == NULL && (key instanceof Str || key instanceof Num || key instanceof Obj)) {
            return NULL;
        } else if (whole instanceof Arr array && key instanceof Obj bounds) {
            Slice slice = Slice.of(bounds, array.size());
            return new Arr(new ArrayList<>(array.items().subList(slice.start(), slice.end())));
        } else if (whole instanceof Str string && key instanceof Obj bounds) {
            Slice slice = Slice.of(bounds, string.length());
            String text = string.text();
            return new Str(
                    text.substring(text.offsetByCodePoints(0, slice.start()), text.offsetByCodePoints(0, slice.end())));
        } else if (whole instanceof Arr array && key instanceof Arr run) {
            return Searches.positions(array, run);
        }
        boolean isShortName = key instanceof Str name && name.text().getBytes(UTF_8).length < 30;
        throw JqError.of(isShortName ? "Cannot index %t with string \"%s\"" : "Cannot index %t with %t", whole, key);
    }

    /** Takes a key for which {@link #get} has succeeded. */
    static Value set(Value whole, Value key, Value part) {
        if (key instanceof Str name) {
            return Arithmetic.add(whole, Obj.of(List.of(name.text()), part));
        } else if (whole instanceof Str) {
            throw JqError.of("Cannot update string slices");
        }
        List<Value> items = new ArrayList<>(whole instanceof Arr array ? array.items() : List.of());
        if (key instanceof Num number) {
            int at = position(number, items.size());
            if (Double.isNaN(number.value())) {
                throw JqError.of("Cannot set array element at NaN index");
            } else if (at < 0) {
                throw JqError.of("Out of bounds negative array index");
            }
            Budget.requireSize((long) (at - items.size()) * "null,".length());
            items.addAll(Collections.nCopies(Math.max(0, at + 1 - items.size()), NULL));
            items.set(at, part);
        } else if (key instanceof Obj bounds) {
            Slice slice = Slice.of(bounds, items.size());
            if (!(part instanceof Arr replacement)) {
                throw JqError.of("A slice of an array can only be assigned another array");
            }
            items.subList(slice.start(), slice.end()).clear();
            items.addAll(slice.start(), replacement.items());
        } else {
            throw JqError.of("Cannot update field at %t index of %t", key, whole);
        }
        return new Arr(items);
    }

    static Value has(Value whole, Value key) {
        if (whole instanceof Obj object && key instanceof Str name) {
            return Bool.of(object.members().containsKey(name.text()));
        } else if (whole instanceof Arr array && key instanceof Num number) {
            return Bool.of(number.value() > -1 && (int) number.value() < array.size());
        } else if (whole == NULL) {
            return Bool.FALSE;
        }
        throw JqError.of("Cannot check whether %t has a %t key", whole, key);
    }

    /** What {@code .[]} gives. */
    static Collection<Value> parts(Value whole) {
        if (whole instanceof Arr array) {
            return array.items();
        } else if (whole instanceof Obj object) {
            return object.members().values();
        }
        throw JqError.of("Cannot iterate over %v", whole);
    }

    static Arr keys(Value whole, boolean sorted) {
        if (whole instanceof Arr array) {
            return new Arr(
                    IntStream.range(0, array.size()).<Value>mapToObj(Num::of).toList());
        } else if (whole instanceof Obj object) {
            Collection<String> names =
                    sorted ? object.sortedNames() : object.members().keySet();
            return new Arr(names.stream().<Value>map(Str::new).toList());
        }
        throw JqError.of("%v has no keys", whole);
    }

    /** A negative number counts from the end. */
    static int position(Num number, int size) {
        int at = (int) number.value();
        return at < 0 ? at + size : at;
    }
}
