package dev.rowpost.schema;

import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.configuration.Configuration;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.flywaydb.core.api.migration.JavaMigration;
import org.flywaydb.core.api.resource.LoadableResource;
import org.flywaydb.core.internal.scanner.Scanner;

/**
 * The migration scripts of one release.
 *
 * @param version its newest versioned migration
 * @param locations where Flyway finds its scripts
 */
record Release(int version, List<String> locations) {
    static final Release CURRENT = new Release(SchemaVersion.CURRENT, List.of("classpath:dev/rowpost/db"));

    /** Leaves out the schemas where others could create an overloaded function that the scripts would call. */
    static final String SEARCH_PATH = "rowpost, pg_temp";

    FluentConfiguration flyway() {
        return Flyway.configure(Release.class.getClassLoader())
                .locations(locations.toArray(String[]::new))
                .failOnMissingLocations(true)
                .placeholderReplacement(false);
    }

    Scanner<JavaMigration> scanner() {
        Configuration flyway = flyway();
        return new Scanner<>(JavaMigration.class, flyway, flyway.getLocations());
    }

    static String textOf(LoadableResource file) {
        StringWriter sql = new StringWriter();
        try (Reader reader = file.read()) {
            reader.transferTo(sql);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return sql.toString();
    }
}
