package dev.rowpost.transform.jq;

import dev.rowpost.transform.jq.Value.Str;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A value that is being changed at many paths. Each array or object on the way is copied once, in {@link #build}. */
final class Draft {
    private final Map<String, Draft> members = new LinkedHashMap<>();
    private final Map<Integer, Draft> elements = new HashMap<>();
    private Value base;

    Draft(Value base) {
        this.base = base;
    }

    Value get(List<Value> path) {
        Draft part = path.isEmpty() ? null : part(path.get(0), false);
        if (part != null) {
            return part.get(path.subList(1, path.size()));
        }
        Value value = !path.isEmpty() && isPlain(path.get(0)) ? base : build();
        for (Value key : path) {
            value = Indexing.get(value, key);
        }
        return value;
    }

    void set(List<Value> path, Value value) {
        Budget.current().step();
        if (path.isEmpty()) {
            replace(value);
            return;
        }
        Value key = path.get(0);
        Draft part = part(key, true);
        if (part != null) {
            part.set(path.subList(1, path.size()), value);
        } else {
            Draft detached = new Draft(Indexing.get(build(), key));
            detached.set(path.subList(1, path.size()), value);
            replace(Indexing.set(base, key, detached.build()));
        }
    }

    Value build() {
        if (base instanceof Obj object && !members.isEmpty()) {
            Map<String, Value> changed = new LinkedHashMap<>(object.members());
            members.forEach((name, part) -> changed.put(name, part.build()));
            replace(new Obj(changed));
        } else if (base instanceof Arr array && !elements.isEmpty()) {
            List<Value> changed = new ArrayList<>(array.items());
            elements.forEach((at, part) -> changed.set(at, part.build()));
            replace(new Arr(changed));
        }
        return base;
    }

    private void replace(Value value) {
        base = value;
        members.clear();
        elements.clear();
    }

    /** Whether the key is an object's name or a position that an array has. Any other may change an array's length. */
    private boolean isPlain(Value key) {
        if (base instanceof Arr array && key instanceof Num at) {
            return at.value() >= 0 && at.value() < array.size();
        }
        return base instanceof Obj && key instanceof Str;
    }

    private @Nullable Draft part(Value key, boolean create) {
        if (!isPlain(key)) {
            return null;
        }
        return key instanceof Str name
                ? part(members, name.text(), key, create)
                : part(elements, (int) ((Num) key).value(), key, create);
    }

    private <K> @Nullable Draft part(Map<K, Draft> parts, K place, Value key, boolean create) {
        return create ? parts.computeIfAbsent(place, absent -> new Draft(Indexing.get(base, key))) : parts.get(place);
    }
}
