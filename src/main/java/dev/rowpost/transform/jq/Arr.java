package dev.rowpost.transform.jq;

import java.util.Arrays;
import java.util.List;

/** An array. It takes over the list that it is made from. */
public final class Arr implements Value {
    private final List<Value> items;
    private final long weight;

    Arr(List<Value> items) {
        long sum = 1;
        for (Value item : items) {
            sum += item.weight();
        }
        Budget.requireSize(sum);
        this.items = items;
        this.weight = sum;
    }

    static Arr of(Value... items) {
        return new Arr(Arrays.asList(items));
    }

    List<Value> items() {
        return items;
    }

    int size() {
        return items.size();
    }

    Value get(int index) {
        return items.get(index);
    }

    @Override
    public String type() {
        return "array";
    }

    @Override
    public long weight() {
        return weight;
    }
}
