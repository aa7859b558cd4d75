package dev.rowpost.sink.postgres;

import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Compares built-in types by their names, as {@code format_type} prints them. */
final class TypeWidths {
    private static final Pattern MODIFIER = Pattern.compile("\\((\\d+)(?:,(-?\\d+))?\\)");
    private static final Map<String, Integer> INTEGER_DIGITS = Map.of("smallint", 5, "integer", 10, "bigint", 19);
    private static final String TIME = "time(stamp)? with(out)? time zone|interval";

    /** A type's name, and the numbers in its parentheses. */
    private record Type(String name, OptionalInt size, int scale, boolean isArray) {
        static Type of(String type) {
            Matcher modifier = MODIFIER.matcher(type);
            boolean found = modifier.find();
            OptionalInt size = found ? OptionalInt.of(Integer.parseInt(modifier.group(1))) : OptionalInt.empty();
            int scale = found && modifier.group(2) != null ? Integer.parseInt(modifier.group(2)) : 0;
            String name = modifier.replaceFirst("").replace("[]", "");
            return new Type(name.equals("text") ? "character varying" : name, size, scale, type.endsWith("[]"));
        }

        int limit() {
            return size.orElse(name.matches(TIME) ? 6 : Integer.MAX_VALUE);
        }
    }

    private TypeWidths() {}

    /** Whether the first type is known to hold every value of the second. */
    static boolean holds(String wideType, String narrowType) {
        Type wide = Type.of(wideType);
        Type narrow = Type.of(narrowType);
        if (wide.name.equals("character varying") && wide.size.isEmpty() && (!wide.isArray || narrow.isArray)) {
            return true;
        }
        if (wide.isArray != narrow.isArray) {
            return false;
        }
        Integer digits = INTEGER_DIGITS.get(narrow.name);
        if (wide.name.equals("numeric") && (digits != null || narrow.name.equals("numeric"))) {
            int whole = digits != null ? digits : narrow.limit() - narrow.scale;
            return wide.size.isEmpty() || (wide.scale >= narrow.scale && wide.limit() - wide.scale >= whole);
        }
        if (digits != null) {
            return INTEGER_DIGITS.getOrDefault(wide.name, 0) >= digits;
        }
        return wideType.equals(narrowType)
                || (wide.name.equals("double precision") && narrow.name.equals("real"))
                || (wide.name.equals(narrow.name)
                        && wide.name.matches("character|(character|bit) varying|" + TIME)
                        && wide.limit() >= narrow.limit());
    }

    /** Whether it also prints each value as the second does, so that a narrower source needs no change in the copy. */
    static boolean keepsTexts(String wideType, String narrowType) {
        Type wide = Type.of(wideType);
        Type narrow = Type.of(narrowType);
        return holds(wideType, narrowType)
                && wide.isArray == narrow.isArray
                && (INTEGER_DIGITS.containsKey(wide.name)
                        || (wide.name.equals(narrow.name)
                                && !wide.name.equals("character")
                                && wide.scale == narrow.scale));
    }
}
