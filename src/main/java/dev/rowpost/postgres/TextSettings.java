package dev.rowpost.postgres;

/** The settings under which a value's text is the one in a row image. */
final class TextSettings {
    /** Pins them until the end of the transaction. It is several statements, with no result and no last semicolon. */
    static final String SET_LOCAL = "SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO, MDY';"
            + " SET LOCAL IntervalStyle = postgres; SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = hex;"
            + " SET LOCAL lc_monetary = 'C'; SET LOCAL xmloption = content; SET LOCAL array_nulls = on";

    private TextSettings() {}
}
