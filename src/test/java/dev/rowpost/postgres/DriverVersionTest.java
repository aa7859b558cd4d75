package dev.rowpost.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.module.ModuleDescriptor.Version;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.util.DriverInfo;

/** The application in src/it/consumer has a real old driver. */
class DriverVersionTest {
    @Test
    void readsTheDriversVersion() {
        assertThat(DriverVersion.inUse()).hasToString(DriverInfo.DRIVER_VERSION);
    }

    @ParameterizedTest
    @CsvSource({
        "require_auth,    scram-sha-256, 42.7.8,  42.7.11",
        "requireAuth,     scram-sha-256, 42.7.10, 42.7.11",
        "channel_binding, require,       42.7.11, 42.7.12"
    })
    void refusesWhatAnOlderDriverWouldNotEnforce(String name, String value, String old, String least) {
        ConnectionSettings settings = new ConnectionSettings("url", Map.of(name, value), true, Map.of());

        assertThatThrownBy(() -> DriverVersion.requireSupport("url", settings, Version.parse(old)))
                .hasMessageContainingAll("pgjdbc " + old + " doesn't enforce", least + " or later");
        assertThatNoException().isThrownBy(() -> DriverVersion.requireSupport("url", settings, Version.parse(least)));
    }
}
