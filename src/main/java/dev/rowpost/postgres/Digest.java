package dev.rowpost.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Objects;

/**
 * A checksum of some columns of a set of rows, which doesn't depend on their order. The script of
 * {@code rowpost._verify_digest_sql} defines it, for a source and for a copy.
 *
 * @param rows how many rows
 * @param bytes the length of their texts
 * @param hashes the sum of a 64-bit hash of each row's text
 */
public record Digest(long rows, long bytes, String hashes) {
    private static final String SCRIPT = "/dev/rowpost/db/functions/verify/R__fn_verify_digest_sql.sql";
    private static final String TEMPLATE = readTemplate();

    /** Reads the first three columns of a result. */
    public static Digest read(ResultSet row) throws SQLException {
        return new Digest(row.getLong(1), row.getLong(2), row.getString(3));
    }

    /** The query for the digest of the texts that another query returns. It needs no schema {@code rowpost}. */
    static String query(String lines) {
        return TEMPLATE.formatted(lines);
    }

    private static String readTemplate() {
        try (InputStream script = Objects.requireNonNull(Digest.class.getResourceAsStream(SCRIPT), SCRIPT)) {
            return new String(script.readAllBytes(), UTF_8).split("\\$digest\\$", -1)[1];
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
