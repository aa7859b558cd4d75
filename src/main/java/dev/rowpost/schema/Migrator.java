package dev.rowpost.schema;

import javax.sql.DataSource;
import org.flywaydb.core.Flyway;

/** Installs or upgrades schema {@code rowpost}. */
public final class Migrator {
    private Migrator() {}

    /** Returns how many migrations were applied. */
    public static int migrate(DataSource database) {
        return Flyway.configure(Migrator.class.getClassLoader())
                .dataSource(database)
                .schemas("rowpost")
                .locations("classpath:dev/rowpost/db")
                .placeholderReplacement(false)
                .group(true)
                .load()
                .migrate()
                .migrationsExecuted;
    }
}
