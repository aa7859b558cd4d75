package dev.rowpost.sink.clickhouse;

import java.util.Optional;

/** A ClickHouse type, and how PostgreSQL's text becomes a value of it. No method rounds or clamps. */
interface ColumnType {
    /** As ClickHouse prints it. */
    String name();

    /**
     * Writes the value that has this UTF-8 text.
     *
     * @throws UnfitValueException if the type can't hold it. Some of its bytes may have been written.
     */
    void write(BinaryOutput out, byte[] text, int from, int to);

    default void writeNull(BinaryOutput out) {
        throw new UnfitValueException("it is NULL");
    }

    /** Writes NULL, zero or an empty value, for a deleted row. */
    void writeBlank(BinaryOutput out);

    void skip(BinaryInput in);

    /** An expression for a key column's value, as a text that PostgreSQL reads. Empty if a key can't have this type. */
    default Optional<String> keyText(String column) {
        return Optional.empty();
    }

    /** A type whose values all have the same number of bytes. */
    interface Fixed extends ColumnType {
        int width();

        @Override
        default void writeBlank(BinaryOutput out) {
            out.writeNumber(0, width());
        }

        @Override
        default void skip(BinaryInput in) {
            in.skip(width());
        }

        @Override
        default Optional<String> keyText(String column) {
            return Optional.of("toString(" + column + ")");
        }
    }
}
