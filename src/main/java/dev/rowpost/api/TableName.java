package dev.rowpost.api;

/**
 * A table's name, unquoted.
 *
 * @param schema the schema
 * @param table the table within it
 */
public record TableName(String schema, String table) {
    /** Returns {@code schema.table}, for people: it is not quoted for SQL. */
    @Override
    public String toString() {
        return schema + "." + table;
    }
}
