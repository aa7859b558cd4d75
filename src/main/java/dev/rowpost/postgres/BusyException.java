package dev.rowpost.postgres;

import java.sql.SQLException;

/** Work can't be done just now, and should be tried again as after a lock timeout. It has no SQLSTATE, since no server sent it. */
public final class BusyException extends SQLException {
    private static final long serialVersionUID = 1L;

    public BusyException(String message) {
        super(message);
    }
}
