package dev.rowpost.schema;

import dev.rowpost.api.ConfigurationException;
import java.sql.SQLException;
import java.util.Optional;

/** Keeps everything in the schema with one owner, whose rights the definer functions run with. */
final class Ownership {
    private Ownership() {}

    /** Creates the schema if it is absent, and acts as its owner from here on. */
    static void actAsOwner(MigrationTransaction transaction) throws SQLException {
        Optional<String> owner = transaction.text(
                "SELECT pg_catalog.pg_get_userbyid(nspowner) FROM pg_catalog.pg_namespace WHERE nspname = 'rowpost'");
        if (owner.isEmpty()) {
            transaction.execute("CREATE SCHEMA rowpost");
            return;
        }
        if (transaction
                .text("SELECT 1 WHERE pg_catalog.pg_has_role(?::name, 'MEMBER')", owner.get())
                .isEmpty()) {
            throw new ConfigurationException("schema rowpost belongs to role " + owner.get()
                    + "; migrate as that role or, if the schema is still empty, have it run ALTER SCHEMA rowpost OWNER TO "
                    + transaction
                            .text("SELECT pg_catalog.quote_ident(current_user)")
                            .orElseThrow());
        }
        transaction.set("role", owner.get());
    }
}
