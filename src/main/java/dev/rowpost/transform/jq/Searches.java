package dev.rowpost.transform.jq;

import dev.rowpost.transform.jq.Value.Bool;
import dev.rowpost.transform.jq.Value.Str;
import java.util.ArrayList;
import java.util.List;

/** Searches in strings and arrays. Some take quadratic time, so each comparison is a step of the {@link Budget}. */
final class Searches {
    private Searches() {}

    static Value contains(Value whole, Value part) {
        // jq takes true and false as two types here.
        if (whole.getClass() != part.getClass() || (whole instanceof Bool && whole != part)) {
            throw JqError.of("%v and %v cannot have their containment checked", whole, part);
        }
        return Bool.of(has(whole, part, Budget.current()));
    }

    /** Each place where the part starts. An array's part is a run of elements, or one element. */
    static Value indices(Value whole, Value part) {
        if (whole instanceof Arr array) {
            return positions(array, part instanceof Arr run ? run : Arr.of(part));
        } else if (whole instanceof Str string && part instanceof Str wanted) {
            Budget budget = Budget.current();
            String text = string.text();
            List<Value> places = new ArrayList<>();
            int counted = 0;
            int codePoints = 0;
            for (int at = find(text, wanted.text(), 0, budget);
                    at >= 0;
                    at = find(text, wanted.text(), at + 1, budget)) {
                codePoints += text.codePointCount(counted, at);
                counted = at;
                places.add(Num.of(codePoints));
            }
            return new Arr(places);
        }
        return Indexing.get(whole, part);
    }

    static Arr positions(Arr whole, Arr run) {
        Budget budget = Budget.current();
        List<Value> places = new ArrayList<>();
        for (int at = 0; run.size() > 0 && at + run.size() <= whole.size(); at++) {
            int matched = 0;
            while (matched < run.size() && isEqual(whole.get(at + matched), run.get(matched), budget)) {
                matched++;
            }
            if (matched == run.size()) {
                places.add(Num.of(at));
            }
        }
        return new Arr(places);
    }

    /** An empty separator splits the text into its characters. */
    static Value split(Value whole, Value separator) {
        if (!(whole instanceof Str string && separator instanceof Str wanted)) {
            throw JqError.of("split input and separator must be strings");
        }
        Budget budget = Budget.current();
        String text = string.text();
        String between = wanted.text();
        List<Value> pieces = new ArrayList<>();
        if (between.isEmpty() || text.isEmpty()) {
            text.codePoints().forEach(code -> {
                budget.step();
                pieces.add(new Str(Character.toString(code)));
            });
            return new Arr(pieces);
        }
        int start = 0;
        for (int end = find(text, between, 0, budget); end >= 0; end = find(text, between, start, budget)) {
            pieces.add(new Str(text.substring(start, end)));
            start = end + between.length();
        }
        pieces.add(new Str(text.substring(start)));
        return new Arr(pieces);
    }

    private static boolean has(Value whole, Value part, Budget budget) {
        budget.step();
        if (whole instanceof Str text && part instanceof Str wanted) {
            return wanted.text().isEmpty() || find(text.text(), wanted.text(), 0, budget) >= 0;
        } else if (whole instanceof Arr array && part instanceof Arr wanted) {
            return wanted.items().stream()
                    .allMatch(item -> array.items().stream().anyMatch(own -> has(own, item, budget)));
        } else if (whole instanceof Obj object && part instanceof Obj wanted) {
            return wanted.members().keySet().stream()
                    .allMatch(name ->
                            object.members().containsKey(name) && has(object.get(name), wanted.get(name), budget));
        }
        return Order.isEqual(whole, part);
    }

    private static boolean isEqual(Value left, Value right, Budget budget) {
        budget.step();
        return Order.isEqual(left, right);
    }

    /** Like {@link String#indexOf(String, int)}, but an empty part is found nowhere. */
    private static int find(String text, String part, int from, Budget budget) {
        if (part.isEmpty()) {
            return -1;
        }
        for (int at = text.indexOf(part.charAt(0), from); at >= 0; at = text.indexOf(part.charAt(0), at + 1)) {
            budget.step();
            if (text.startsWith(part, at)) {
                return at;
            }
        }
        return -1;
    }
}
