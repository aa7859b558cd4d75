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

    /** The next step of an unfinished upgrade, from row {@code i} of {@code _installation}. Versions 1 and 2 lack the column. */
    static final String UPGRADE_STEP = "pg_catalog.to_jsonb(i) ->> 'upgrade_step'";

    private static final String INSTALLED =
            "SELECT version, " + UPGRADE_STEP + " IS NOT NULL, " + IMAGE_TYPE + " IS NULL FROM rowpost._installation i";

    private SchemaVersion() {}

    /**
     * Returns if this release can use the schema.
     *
     * @throws ConfigurationException if the schema is missing, damaged, not accessible to this role, of another version or
     *     half upgraded
     */
    public static void require(Connection connection) throws SQLException {
        require(connection, false);
    }

    /** The same, but with {@code onlyToEmit} an upgrade may be unfinished, since {@code emit} works throughout. */
    public static void require(Connection connection, boolean onlyToEmit) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(INSTALLED)) {
            if (!row.next()) {
                throw new ConfigurationException(
                        "rowpost._installation is empty; restore schema rowpost with its data, or drop it and migrate");
            }
            if (row.getBoolean(3)) {
                throw hstoreWasDropped();
            }
            compare(row.getInt(1), row.getBoolean(2) && !onlyToEmit);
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

    private static void compare(int version, boolean upgrading) {
        if (version < CURRENT) {
            throw new ConfigurationException("schema rowpost is at version " + version + " and this release needs "
                    + CURRENT + "; run `rowpost migrate` first");
        }
        if (version > CURRENT) {
            throw new ConfigurationException("schema rowpost is at version " + version
                    + ", which no longer serves this release (built for version " + CURRENT + "); upgrade Rowpost");
        }
        if (upgrading) {
            throw new ConfigurationException("the upgrade of schema rowpost to version " + version
                    + " is unfinished; wait for it, or run `rowpost migrate` to finish it");
        }
    }
}
