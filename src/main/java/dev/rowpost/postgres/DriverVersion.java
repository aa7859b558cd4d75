package dev.rowpost.postgres;

import dev.rowpost.api.ConfigurationException;
import java.lang.module.ModuleDescriptor.Version;
import org.postgresql.Driver;

/** An application may bring an older pgjdbc than Rowpost's, as Spring Boot does. This refuses what that would ignore. */
final class DriverVersion {
    private DriverVersion() {}

    @SuppressWarnings("deprecation") // Its replacement is a constant, which the compiler would copy.
    static Version inUse() {
        return Version.parse(Driver.getVersion().replaceFirst("^\\D*", ""));
    }

    static void requireSupport(String place, ConnectionSettings settings, Version driver) {
        if (settings.has("require_auth")) {
            require(place, "require_auth", driver, "42.7.11");
        }
        // Before 42.7.7 any login but SCRAM passed, and then still a certificate that gives nothing to bind to.
        if (settings.get("channel_binding").equals("require")) {
            require(place, "channel_binding=require", driver, "42.7.12");
        }
    }

    private static void require(String place, String setting, Version driver, String least) {
        if (driver.compareTo(Version.parse(least)) < 0) {
            throw new ConfigurationException(place + " has " + setting + ", which pgjdbc " + driver
                    + " doesn't enforce; use org.postgresql:postgresql " + least
                    + " or later (in Spring Boot, set postgresql.version)");
        }
    }
}
