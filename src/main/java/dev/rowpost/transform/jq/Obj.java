package dev.rowpost.transform.jq;

import static dev.rowpost.transform.jq.Value.Null.NULL;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** An object, with its members in the order in which they were added. It takes over the map that it is made from. */
public final class Obj implements Value {
    private final Map<String, Value> members;
    private final long weight;

    Obj(Map<String, Value> members) {
        long sum = 1;
        for (Map.Entry<String, Value> member : members.entrySet()) {
            sum += member.getKey().length() + member.getValue().weight();
        }
        Budget.requireSize(sum);
        this.members = members;
        this.weight = sum;
    }

    static Obj of(List<String> names, Value... values) {
        Map<String, Value> members = new LinkedHashMap<>();
        for (int i = 0; i < values.length; i++) {
            members.put(names.get(i), values[i]);
        }
        return new Obj(members);
    }

    /** The caller must not change them. */
    public Map<String, Value> members() {
        return members;
    }

    Value get(String name) {
        return members.getOrDefault(name, NULL);
    }

    List<String> sortedNames() {
        return members.keySet().stream().sorted(Order::compareText).toList();
    }

    @Override
    public String type() {
        return "object";
    }

    @Override
    public long weight() {
        return weight;
    }
}
