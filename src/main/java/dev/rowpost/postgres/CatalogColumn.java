package dev.rowpost.postgres;

/**
 * A column, as a database's catalog has it now.
 *
 * @param number its {@code attnum}, which a rename doesn't change
 * @param name the name, unquoted
 * @param type the declared type, as {@code format_type} prints it
 * @param base the type under any domains, without a length or a precision, as SQL
 * @param operators the schema of its comparison operators, as SQL
 * @param collation a {@code COLLATE} clause if its collation takes different texts for equal, else empty
 * @param isEnum whether the base type is an enum
 * @param notNull whether the column itself is NOT NULL, whatever its domain says
 * @param fill what a writer must and may give for it
 */
public record CatalogColumn(
        int number,
        String name,
        String type,
        String base,
        String operators,
        String collation,
        boolean isEnum,
        boolean notNull,
        Fill fill) {

    /** How a column gets its value. */
    public enum Fill {
        /** It takes NULL, or has a default. */
        OPTIONAL,
        /** An insert must give a value. */
        REQUIRED,
        /** An insert may give a value, and an update can't. */
        IDENTITY,
        /** It is computed and stored. */
        STORED,
        /** It is computed when read. */
        VIRTUAL
    }

    /** Whether no statement may give it a value. */
    public boolean isGenerated() {
        return fill == Fill.STORED || fill == Fill.VIRTUAL;
    }

    /** Whether equal values can have different texts, as {@code 1.0} and {@code 1.00} do. */
    public boolean hasEquivalentTexts() {
        return !collation.isEmpty()
                || !(isEnum
                        || base.matches("smallint|integer|bigint|uuid|text|character varying|bytea|boolean|date"
                                + "|timestamp with(out)? time zone"));
    }

    /** SQL that reads a text as a value. A cast to the declared type would silently truncate a long text. */
    public String parse(String text) {
        return text + "::" + base;
    }

    /** SQL for the column of a table's alias. */
    public String of(String alias) {
        return alias + "." + Quote.name(name);
    }

    /** SQL for the column's text as its type's output function gives it, which {@code ::text} doesn't always. */
    public String textOf(String alias) {
        return "CASE WHEN pg_catalog.num_nulls(%1$s) = 0 THEN pg_catalog.concat(%1$s) END".formatted(of(alias));
    }

    /** SQL that is true if the column equals a text's value, by the equality that its indexes use. */
    public String matches(String alias, String text) {
        return parse(of(alias)) + " OPERATOR(" + operators + ".=) " + parse(text);
    }
}
