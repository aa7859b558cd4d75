package dev.rowpost.schema;

import dev.rowpost.api.ConfigurationException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Checks that a database's schema and this release can work together. */
public final class SchemaVersion {
    /** The newest versioned migration in {@code db/tables}. */
    public static final int CURRENT = 3;

    /** The type of an event's row, which goes when hstore is dropped. */
    static final String IMAGE_TYPE = "pg_catalog.to_regtype('rowpost._image')";

    private static final String INSTALLED =
            "SELECT version, oldest_worker, " + IMAGE_TYPE + " IS NULL FROM rowpost._installation";

    private SchemaVersion() {}

    /**
     * Returns if this release can use the schema.
     *
     * @throws ConfigurationException if the schema is missing, damaged, not accessible to this role, too old or too new
     */
    public static void require(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(INSTALLED)) {
            if (!row.next()) {
                throw new ConfigurationException(
                        "rowpost._installation is empty; restore schema rowpost with its data, or drop it and migrate");
            }
            if (row.getBoolean(3)) {
                throw hstoreWasDropped();
            }
            compare(row.getInt(1), row.getInt(2));
        } catch (SQLException e) {
            switch (String.valueOf(e.getSQLState())) {
                case "42P01", "3F000" ->
                    throw new ConfigurationException(
                            "Rowpost's schema is not installed in this database; run `rowpost migrate`, or check the URL");
                case "42501" ->
                    throw new ConfigurationException("this role has no access to schema rowpost; as the schema's owner,"
                            + " run SELECT rowpost.grant_access('ROLE', 'worker'), or the level that it needs");
                default -> throw e;
            }
        }
    }

    static ConfigurationException hstoreWasDropped() {
        return new ConfigurationException(
                "the extension hstore was dropped, as by DROP SCHEMA public CASCADE, and with it the data"
                        + " of all events; run `DROP SCHEMA rowpost CASCADE` in psql and then `rowpost migrate`, and create the queues and captures again");
    }

    private static void compare(int version, int oldestWorker) {
        if (version < CURRENT) {
            throw new ConfigurationException("schema rowpost is at version " + version + " and this release needs "
                    + CURRENT + "; run `rowpost migrate` first");
        }
        if (oldestWorker > CURRENT) {
            throw new ConfigurationException("schema rowpost is at version " + version
                    + ", which no longer serves this release (built for version " + CURRENT + "); upgrade Rowpost");
        }
    }
}
