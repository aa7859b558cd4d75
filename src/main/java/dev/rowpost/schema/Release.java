package dev.rowpost.schema;

import java.util.List;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.configuration.FluentConfiguration;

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
}
