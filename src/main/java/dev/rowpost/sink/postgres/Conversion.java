package dev.rowpost.sink.postgres;

import dev.rowpost.api.Column;
import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * SQL for the target that compares values of a column whose copy has another type. The copy's value must be what the
 * source's text gives in the copy's type, and its own text must give the source's value back. The way back shows what a
 * narrower type has lost, whatever the two types are.
 *
 * @param from the source's type, or null if the target lacks it. Then only equal texts are known to have lost nothing.
 * @param to the copy's type
 */
record Conversion(@Nullable Type from, Type to) {
    /**
     * A type without its domains, length or precision.
     *
     * @param element the type itself, or that of an array's elements
     */
    record Type(String element, boolean isArray) {
        String read(String text) {
            return "(" + text + ")::" + element + (isArray ? "[]" : "");
        }

        /** Reading such a value looks a name up, and the two databases may give different answers. */
        boolean namesObjects() {
            return element.matches("reg[a-z]+|aclitem");
        }
    }

    private static final String EXACT_NUMBER = TargetChecks.INTEGER + "|numeric";
    private static final String NUMBER = EXACT_NUMBER + "|real|double precision|money";
    private static final String BASE_TYPE = """
            WITH RECURSIVE under (type, arrays, depth) AS (
                SELECT to_regtype(?)::oid, 0, 0
                UNION ALL
                SELECT CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END, arrays + (typtype <> 'd')::integer, depth + 1
                FROM under JOIN pg_type t ON t.oid = type WHERE typtype = 'd' OR typinput = 'array_in'::regproc AND arrays = 0)
            SELECT format_type(type, -1), arrays > 0 FROM under WHERE type IS NOT NULL ORDER BY depth DESC LIMIT 1""";

    /** Call it inside a transaction of the target. */
    static Conversion of(SqlSession target, Column source, CatalogColumn copy) throws SQLException {
        return new Conversion(
                type(target, source.baseSqlType()).stream().findFirst().orElse(null),
                type(target, copy.base()).get(0));
    }

    private static List<Type> type(SqlSession target, String name) throws SQLException {
        return target.query(BASE_TYPE, List.of(name), row -> new Type(row.getString(1), row.getBoolean(2)));
    }

    /** Whether equal texts show that nothing was lost. They don't if the copy's type drops a text's last spaces. */
    boolean trustsEqualTexts() {
        return from == null || !to.element().equals("bpchar") || from.element().equals("bpchar");
    }

    /** True if the copy's text and the source's, neither of them NULL, stand for the same value. */
    String keeps(String copy, String source) {
        if (from == null || from.namesObjects() || to.namesObjects()) {
            return "false";
        }
        Type stored = from.element().equals("bpchar") && to.element().matches(TargetChecks.TEXT)
                ? new Type("bpchar", to.isArray())
                : to;
        String forward =
                each(to.isArray(), stored.read(copy), stored.read(source), (a, b) -> same(stored.element(), a, b));
        String back = from.isArray() == to.isArray()
                ? each(to.isArray(), to.read(copy), from.read(source), (a, b) -> givesBack(from.element(), a, b))
                : equalTexts(from.read(copy), source);
        return "CASE WHEN " + forward + " THEN " + back + " ELSE false END";
    }

    /** True if the source's type would change this key of the copy, so that no row of the source has led to it. */
    String changesKey(String copy) {
        if (from == null || from.namesObjects() || to.namesObjects() || from.isArray() || to.isArray()) {
            return "false";
        }
        return "NOT " + same(to.element(), to.read(copy), to.read("concat(" + from.read(copy) + ")"));
    }

    private String givesBack(String type, String copy, String source) {
        if (type.matches(EXACT_NUMBER) && to.element().matches(NUMBER)) {
            // An integer's type refuses 7.00 and 1e+15, and a cast from a float would round.
            return (to.element().equals("money") ? copy : "concat(" + copy + ")") + "::numeric = " + source;
        }
        if (type.equals("json") && to.element().equals("jsonb")) {
            // Spaces and the order of members are no part of a JSON value. A repeated name is dropped, with its quotes.
            String quotes = "length(regexp_replace(concat(%s), $$\\\\.|[^\"]$$, '', 'g'))";
            return quotes.formatted(copy) + " = " + quotes.formatted(source);
        }
        return same(type, withoutPadding(to.element(), copy) + "::" + type, source);
    }

    /** Applies a condition to two values, or to each two elements of two arrays. */
    private static String each(boolean arrays, String a, String b, BinaryOperator<String> condition) {
        if (!arrays) {
            return condition.apply(a, b);
        }
        return """
                (array_dims(%1$s) IS NOT DISTINCT FROM array_dims(%2$s) AND NOT EXISTS (
                    SELECT FROM (SELECT unnest(%1$s) AS a, unnest(%2$s) AS b) e
                    WHERE CASE num_nulls(e.a, e.b) WHEN 0 THEN NOT (%3$s) WHEN 1 THEN true END))""".formatted(a, b, condition.apply("e.a", "e.b"));
    }

    private static String same(String type, String a, String b) {
        return type.equals("numeric")
                ? "(" + a + " = " + b + ")"
                : equalTexts(withoutPadding(type, a), withoutPadding(type, b));
    }

    private static String equalTexts(String a, String b) {
        return "(concat(" + a + ") COLLATE \"C\" = concat(" + b + "))";
    }

    private static String withoutPadding(String type, String value) {
        return type.equals("bpchar") ? "(" + value + ")::text" : "concat(" + value + ")";
    }
}
