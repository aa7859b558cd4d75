package dev.rowpost.move;

/**
 * Turns a column of the target back into the source's type. Verify has shown that each value's text gives the source's value.
 * A cast may give another: 0.1 as {@code real} becomes 0.10000000149 as {@code double precision}, and t becomes true.
 */
final class Casts {
    /** The text of a {@code timestamptz} is the one that verify saw only in this zone. */
    static final String SETTING = "SET TimeZone = 'UTC'";

    // Their text may have padding, zeros or a currency symbol that the source's type refuses, and their casts are
    // exact.
    private static final String CAST_DIRECTLY =
            "(smallint|integer|bigint|numeric|money|text|character|bpchar)\\b( varying)?([(\\[ ].*)?";

    private Casts() {}

    /** The expression for the column's value, with both types as {@code format_type} prints them. */
    static String of(String column, String from, String to) {
        if (from.matches(CAST_DIRECTLY)) {
            return column + "::" + to;
        }
        // An integer's type refuses 1e+15.
        String number = to.matches("(smallint|integer|bigint)(\\[])?") ? to.replaceFirst("[a-z]+", "::numeric") : "";
        return "(CASE num_nulls(%1$s) WHEN 0 THEN concat(%1$s) END)%2$s::%3$s".formatted(column, number, to);
    }

    /** Puts that expression into the statement that changes a column's type, in place of its plain cast. */
    static String inChange(Fact column, String change, String from) {
        Fact.Subject subject = column.subject();
        String name = subject.identity().substring(subject.relation().length() + 1);
        String plain = " USING " + name + "::";
        int start = change.lastIndexOf(plain);
        return start < 0
                ? change
                : change.substring(0, start) + " USING " + of(name, from, change.substring(start + plain.length()));
    }
}
