package dev.rowpost.postgres;

import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * A checksum of some columns of a set of rows, which doesn't depend on their order. {@code rowpost._verify_digest}
 * computes the same.
 *
 * @param rows how many rows
 * @param bytes the length of their texts
 * @param hashes the sum of a 64-bit hash of each row's text. The encoding seeds it, since in two encodings the same
 *     bytes are other characters.
 */
public record Digest(long rows, long bytes, String hashes) {
    /** Reads the first three columns of a result. */
    public static Digest read(ResultSet row) throws SQLException {
        return new Digest(row.getLong(1), row.getLong(2), row.getString(3));
    }
}
