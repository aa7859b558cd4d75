package dev.rowpost.transform.jq;

import static dev.rowpost.transform.jq.Value.Null.NULL;

import dev.rowpost.transform.jq.Value.Bool;
import dev.rowpost.transform.jq.Value.Str;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongBinaryOperator;
import java.util.stream.Collectors;

/** The operators {@code + - * / %}. Unlike jq's, all but {@code /} are exact for integers of 64 bits. */
final class Arithmetic {
    private Arithmetic() {}

    static Value add(Value left, Value right) {
        if (left == NULL || right == NULL) {
            return left == NULL ? right : left;
        } else if (left instanceof Num a && right instanceof Num b) {
            return number(a.value() + b.value(), a, b, Math::addExact);
        } else if (left instanceof Str a && right instanceof Str b) {
            return new Str(a.text() + b.text());
        } else if ((left instanceof Arr && right instanceof Arr) || (left instanceof Obj && right instanceof Obj)) {
            return concatenate(List.of(left, right));
        }
        throw JqError.of("%v and %v cannot be added", left, right);
    }

    /** Adds all in linear time. */
    static Value sum(Collection<Value> values) {
        List<Value> terms = values.stream().filter(value -> value != NULL).toList();
        int alike = 0;
        while (alike < terms.size()
                && terms.get(alike).getClass() == terms.get(0).getClass()) {
            alike++;
        }
        if (alike < 2 || terms.get(0) instanceof Num || terms.get(0) instanceof Bool) {
            return terms.stream().reduce(NULL, Arithmetic::add);
        }
        Value start = concatenate(terms.subList(0, alike));
        return alike == terms.size() ? start : add(start, terms.get(alike));
    }

    static Value subtract(Value left, Value right) {
        if (left instanceof Num a && right instanceof Num b) {
            return number(a.value() - b.value(), a, b, Math::subtractExact);
        } else if (left instanceof Arr a && right instanceof Arr b) {
            Budget budget = Budget.current();
            return new Arr(a.items().stream()
                    .filter(item -> b.items().stream().noneMatch(other -> {
                        budget.step();
                        return Order.isEqual(item, other);
                    }))
                    .toList());
        }
        throw JqError.of("%v and %v cannot be subtracted", left, right);
    }

    static Value negate(Value value) {
        if (value instanceof Num a) {
            return number(-a.value(), Num.of(0), a, Math::subtractExact);
        }
        throw JqError.of("%v cannot be negated", value);
    }

    static Value multiply(Value left, Value right) {
        if (left instanceof Num a && right instanceof Num b) {
            return number(a.value() * b.value(), a, b, Math::multiplyExact);
        } else if (left instanceof Str text && right instanceof Num times) {
            Budget.requireSize((long) (times.value() * text.text().length()));
            return times.value() >= 0 ? new Str(text.text().repeat((int) times.value())) : NULL;
        } else if (left instanceof Num && right instanceof Str) {
            return multiply(right, left);
        } else if (left instanceof Obj a && right instanceof Obj b) {
            Map<String, Value> merged = new LinkedHashMap<>(a.members());
            b.members()
                    .forEach((name, value) -> merged.put(
                            name,
                            a.get(name) instanceof Obj old && value instanceof Obj ? multiply(old, value) : value));
            return new Obj(merged);
        }
        throw JqError.of("%v and %v cannot be multiplied", left, right);
    }

    static Value divide(Value left, Value right) {
        if (left instanceof Num a && right instanceof Num b) {
            if (b.value() == 0) {
                throw JqError.of("%v and %v cannot be divided because the divisor is zero", left, right);
            }
            return Num.of(a.value() / b.value());
        } else if (left instanceof Str && right instanceof Str) {
            return Searches.split(left, right);
        }
        throw JqError.of("%v and %v cannot be divided", left, right);
    }

    static Value remainder(Value left, Value right) {
        if (!(left instanceof Num a && right instanceof Num b)) {
            throw JqError.of("%v and %v cannot be divided (remainder)", left, right);
        } else if (Double.isNaN(a.value()) || Double.isNaN(b.value())) {
            return Num.of(Double.NaN);
        } else if ((long) b.value() == 0) {
            throw JqError.of("%v and %v cannot be divided (remainder) because the divisor is zero", left, right);
        } else {
            return number((double) ((long) a.value() % (long) b.value()), a, b, (x, y) -> x % y);
        }
    }

    /** The result on doubles, unless that may have lost digits of an integer. */
    private static Num number(double result, Num left, Num right, LongBinaryOperator onIntegers) {
        double largest = Math.max(Math.abs(result), Math.max(Math.abs(left.value()), Math.abs(right.value())));
        Long a = largest < Num.LARGE ? null : left.toLong();
        Long b = a == null ? null : right.toLong();
        if (a == null || b == null) {
            return Num.of(result);
        }
        try {
            long exact = onIntegers.applyAsLong(a, b);
            // A zero keeps its sign.
            return exact == 0 && result == 0 ? Num.of(result) : Num.exact(exact);
        } catch (ArithmeticException overflow) {
            return Num.of(result);
        }
    }

    /** Takes only strings, only arrays or only objects. */
    private static Value concatenate(List<Value> values) {
        if (values.get(0) instanceof Obj) {
            Map<String, Value> members = new LinkedHashMap<>();
            values.forEach(value -> members.putAll(((Obj) value).members()));
            return new Obj(members);
        } else if (values.get(0) instanceof Arr) {
            List<Value> items = new ArrayList<>();
            values.forEach(value -> items.addAll(((Arr) value).items()));
            return new Arr(items);
        }
        return new Str(values.stream().map(JsonValues::text).collect(Collectors.joining()));
    }
}
