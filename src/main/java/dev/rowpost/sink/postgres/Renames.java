package dev.rowpost.sink.postgres;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Finds what to rename, among a table's columns or an enum's values. */
final class Renames {
    private Renames() {}

    /**
     * Returns the new name for each old one, in the order in which to rename them.
     *
     * @param present the target's names. They become the names that it has afterwards.
     */
    static Map<String, String> find(
            List<String> wanted, Function<String, List<String>> formerNames, List<String> present) {
        Map<String, String> renames = new LinkedHashMap<>();
        // A rename frees its old name, which may be a new column's, or the next rename's.
        for (int before = -1; renames.size() > before; ) {
            before = renames.size();
            for (String name : wanted) {
                for (String old : formerNames.apply(name)) {
                    if (!present.contains(name)
                            && present.contains(old)
                            && !renames.containsKey(old)
                            && !renames.containsValue(old)) {
                        present.set(present.indexOf(old), name);
                        renames.put(old, name);
                    }
                }
            }
        }
        return renames;
    }
}
