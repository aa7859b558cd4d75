package dev.rowpost.sink.clickhouse;

/** A value that a ClickHouse type can't hold exactly. The message says why, and has no row data. */
final class UnfitValueException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    UnfitValueException(String reason) {
        super(reason, null, false, false);
    }
}
